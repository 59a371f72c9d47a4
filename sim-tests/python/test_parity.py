"""Every function of `ops` gives the bits that a kernel gives through the command line."""

import json

import numpy as np
import pytest

import tilesim

pytestmark = pytest.mark.filterwarnings("ignore::tilesim.DeviceWarning")


ONLY_ON_A5 = {"thistogram", "trandom", "tinterleave", "tdeinterleave", "tquant_mx"}
ONLY_ON_A5 |= {f"{name}_mx{form}" for name in ("tmatmul", "tgemv") for form in ("", "_acc", "_bias")}
BITS = {"bf16": "u2"} | dict.fromkeys(["e4m3", "e5m2", "hif8", "e8m0", "e2m1x2", "e1m2x2", "i4x2"], "u1")


def read(folder, operand, key):
    name = operand["dtype"]
    data = np.fromfile(folder / operand[key], BITS.get(name) or f"{name[0]}{int(name[1:]) // 8}")
    if operand["kind"] == "view":
        return data.reshape(operand["rows"], -1)[:, : operand["cols"]]
    order = "F" if operand["layout"] == "DN" else "C"
    tile = data.reshape(operand["rows"], operand["cols"], order=order)
    return tile[: operand["valid_rows"], : operand["valid_cols"]]


def scalar(operand):
    name = operand["dtype"]
    if name == "bf16":
        return np.array(operand["bits"] << 16, "u4").view("f4")
    return np.array(operand["bits"], f"u{int(name[1:]) // 8}").view(f"{name[0]}{int(name[1:]) // 8}")


def call_of(folder, case):
    """The operands and keywords of a golden case, and each golden with what its tile held before."""
    operands, goldens = [], []
    options = {**case["attributes"], "profile": case["profile"], "dtype": case["dtype"]}
    keywords = getattr(tilesim.ops, case["op"]).__signature__.parameters
    for operand in (each for each in case["operands"] if each["role"] != "tmp"):
        if "golden" in operand:
            before = read(folder, operand, "input") if "input" in operand else None
            goldens.append((read(folder, operand, "golden"), before))
            result = operand
        if operand["kind"] == "scalar":
            operands.append(scalar(operand))
        elif "input" in operand and (not operand["is_output"] or operand["role"] in keywords):
            operands.append(read(folder, operand, "input"))
    extras = {"mode": case["mode"], "shape": goldens[0][0].shape, "src_dtype": case["dtype"]}
    extras["tmp"] = any(operand["role"] == "tmp" for operand in case["operands"])
    options |= {name: value for name, value in extras.items() if name in keywords}
    if case["op"] == "tcvt":
        options["dtype"] = result["dtype"]
    if case["op"] == "tscatter" and case["mode"] == "pattern":
        del options["shape"]
    if case["op"] == "tfillpad":
        options["padValue"] = ["null", "zero", "max", "min"][result["pad"]]
    return operands, options, goldens


@pytest.mark.parametrize("profile", ["a2a3", "a5"])
def test_every_instruction(cli, tmp_path, profile):
    cli("golden", "--suite", "full", "--op", "all", "--profile", profile, "-o", tmp_path)
    cases = json.loads((tmp_path / "index.json").read_text())["cases"]
    # These have the layout that `ops` chooses: no spare rows, and no more padding than a row needs.
    plain = [case for case in cases if "_everyday" in case["dir"] or "_special" in case["dir"]]
    forms = set()
    for case in plain:
        if case["op"] in ("tsort32", "tands", "tors", "txors") and case["valid_cols"] % 32:
            continue
        # test_codes.py has those, whose halves of bytes `ops` takes apart.
        if case["op"] == "tquant.mx" or any(each["dtype"].endswith("x2") for each in case["operands"]):
            continue
        operands, options, goldens = call_of(tmp_path / case["dir"], case)
        results = getattr(tilesim.ops, case["op"])(*operands, **options)
        results = results if isinstance(results, tuple) else (results,)
        for got, (want, before) in zip(results, goldens, strict=False):
            bits = f"u{want.itemsize}"
            got, want = got.view(bits).reshape(want.shape), want.view(bits)
            # What the device does not write, `ops` gives as zero.
            is_unwritten = before is not None and (want == before.view(bits)) & (got == 0)
            assert ((got == want) | is_unwritten).all(), case["dir"]
        forms.add((case["op"], case["mode"]))
    # The products are compared with numpy's in test_ops.py.
    assert forms == {(case["op"], case["mode"]) for case in cases if "core" not in case} - {("tquant.mx", "")}
    lacking = {"taddrelu"} if profile == "a5" else ONLY_ON_A5
    assert {case["op"].replace(".", "_") for case in cases} == set(tilesim.ops.__all__) - lacking
