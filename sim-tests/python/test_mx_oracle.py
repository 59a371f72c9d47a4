"""Compares the MX instructions and the 8-bit matmuls of a5 with the independent model in mx_model.py.

MX_ORACLE_SCALE multiplies the number of seeds, for a wider scan.
"""

import os

import mx_model as model
import numpy as np
import pytest
from mx_model import FLOATS, VALUES, Quant, up

import tilesim

pytestmark = pytest.mark.filterwarnings("ignore::tilesim.DeviceWarning", "ignore::RuntimeWarning")

SCALE = int(os.environ.get("MX_ORACLE_SCALE", "1"))
IR = {"e4m3": "f8E4M3FN", "e5m2": "f8E5M2", "hif8": "!pto.hif8", "e8m0": "!pto.f8E8M0", "u8": "ui8"}
NZ = "blayout=col_major, slayout=row_major"
ZN = "blayout=row_major, slayout=col_major"
ZZ = "slayout=row_major, fractal=32"
NN = "blayout=col_major, slayout=col_major, fractal=32"
AT = {"src": 0x100, "dst": 0x11000, "exp": 0x18000, "max": 0x1A000, "scaling": 0x1D000, "tmp": 0x1A000}
NOISE = np.random.default_rng(0).integers(1, 256, 0x40000, np.uint8)


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


class Kernel:
    """Writes PTO IR."""

    def __init__(self):
        self.lines, self.arguments, self.types = [], [], {}

    def constant(self, value, kind="index"):
        name = f"k{len(self.lines)}"
        self.lines.append(f"%{name} = arith.constant {value} : {kind}")
        self.types[name] = kind
        return name

    def tile(self, name, space, shape, element, *more, valid=None, at=None):
        fields = [space, f"{shape[0]}x{shape[1]}x{element}", valid and f"valid={valid[0]}x{valid[1]}", *more]
        self.types[name] = f"!pto.tile_buf<{', '.join(filter(None, fields))}>"
        address = "" if at is None else f"addr = %{self.constant(at, 'i64')} "
        self.lines.append(f"%{name} = pto.alloc_tile {address}: {self.types[name]}")

    def view(self, name, rows, cols, element, by_columns=False):
        self.types[name] = view = f"!pto.partition_tensor_view<{rows}x{cols}x{element}>"
        if not by_columns:
            self.arguments.append(f"%{name}: {view}")
            return
        self.arguments.append(f"%{name}_columns: !pto.ptr<{element}>")
        zero, one, r, c = (f"%{self.constant(x)}" for x in (0, 1, rows, cols))
        whole = f"!pto.tensor_view<?x?x{element}>"
        self.lines += [
            f"%{name}_all = pto.make_tensor_view %{name}_columns, shape = [{r}, {c}], "
            f"strides = [{one}, {r}] : {whole}",
            f"%{name} = pto.partition_view %{name}_all, offsets = [{zero}, {zero}], "
            f"sizes = [{r}, {c}] : {whole} -> {view}",
        ]

    def op(self, name, ins, outs, attributes=""):
        def listed(names):
            return ", ".join(f"%{x}" for x in names) + " : " + ", ".join(self.types[x] for x in names)

        self.lines.append(f"pto.{name} ins({listed(ins)}) outs({listed(outs)}) {attributes}")
        self.lines.append("pto.barrier <PIPE_ALL>")

    def text(self):
        head = f"func.func @kernel({', '.join(self.arguments)}) {{"
        return "\n".join([head, *self.lines, "return", "}"])

    def run(self, inputs=None, profile="a5", **keywords):
        return tilesim.parse(self.text()).run(inputs or {}, profile=profile, **keywords)


def assert_memory(result, expected, what):
    wrong = np.flatnonzero((result.ub != expected.bytes) & ~expected.free)
    if wrong.size:
        first = wrong[0]
        name = max((name for name in AT if AT[name] <= max(first, AT["src"])), key=AT.get)
        pytest.fail(
            f"{what}: {wrong.size} bytes differ, first {name}+{first - AT[name]}: "
            f"got {result.ub[wrong[:8]]}, expected {expected.bytes[wrong[:8]]}"
        )


def quant_kernel(q, at=AT, element="i8", exp_element="ui8"):
    k, groups = Kernel(), q.rows * q.cols // 32
    k.tile("src", "vec", (q.rows, q.cols), q.dtype, valid=(q.r, q.c), at=at["src"])
    if q.fp4:
        k.tile("dst", "vec", (q.rows, q.cols // 2), "!pto.f4E2M1x2", at=at["dst"])
    else:
        k.tile("dst", "vec", (q.rows, q.dst_pitch or up(q.cols, 32)), element, at=at["dst"])
    exp = {
        "flat": (1, up(groups, 64)),
        "rows": (q.rows, q.exp_pitch),
        "axis0": (up(q.rows, 32) // 32, up(q.cols, 32)),
        "interleaved": (up(q.rows, 64) // 64, q.exp_pitch),
    }[q.layout]
    across = q.layout in ("axis0", "interleaved")
    shape = (up(q.rows, 32) // 32, q.cols) if across else (1, up(2 * groups, 128))
    k.tile("exp", "vec", exp, exp_element, at=at["exp"])
    k.tile("max", "vec", shape, q.dtype, at=at["max"])
    k.tile("scaling", "vec", shape, q.dtype, at=at["scaling"])
    attributes = [f"quant_type = #pto<quant_type {'MXFP4_E2M1' if q.fp4 else 'MXFP8'}>"]
    attributes += ["quantScaleAlg = #pto<quant_scale_alg nv>"] * q.nv
    attributes += ["grpAxis = #pto<mx_group_axis axis0>"] * across
    attributes += ["interleave = true"] * (q.layout == "interleaved")
    k.op("tquant.mx", ["src"], ["dst", "exp", "max", "scaling"], "{" + ", ".join(attributes) + "}")
    return k


def with_source(x):
    ub = NOISE.copy()
    ub[AT["src"] :][: x.nbytes] = x.ravel().view(np.uint8)
    return ub


def quant_data(rng, q):
    """Gives each group a magnitude of its own, and one of several kinds of awkward values."""
    across = q.layout in ("axis0", "interleaved")
    n = up(q.rows, 32) * q.cols // 32
    low, high = (-26, 16) if q.dtype == "f16" else (-150, 128)
    x = rng.standard_normal((n, 32)) * 2.0 ** rng.integers(-12, 1, (n, 32))
    kind = rng.integers(12, size=n)
    ties = rng.integers(-31, 32, (n, 32)) / 16 * 2.0 ** rng.integers(-18, 1, (n, 32))
    x = np.where(kind[:, None] < 3, ties, x)
    x[kind == 3] = rng.integers(-28, 29, (np.sum(kind == 3), 32)) / 16
    step = {"f32": 2.0**-23, "f16": 2.0**-10, "bf16": 2.0**-7}[q.dtype]
    edge = (kind == 4) | (kind == 5)
    x[edge] = x[edge].clip(-1, 1)
    x[edge, 0] = rng.choice([1.75, -1.5, 2], edge.sum()) + step * rng.integers(-1, 3, edge.sum())
    ends = rng.choice([low + 3, low + 12, low + 24, low + 31, high - 1], n)
    x *= 2.0 ** np.where(rng.random(n) < 0.3, ends, rng.integers(low, high, n))[:, None]
    x[kind == 6] *= 0
    special = np.flatnonzero(kind == 7)
    x[special, rng.integers(32, size=special.size)] = rng.choice(
        [np.inf, -np.inf, np.nan, -np.nan], special.size
    )
    if across:
        x = x.reshape(-1, q.cols, 32).transpose(0, 2, 1)
    x = np.ascontiguousarray(x.reshape(-1, q.cols)[: q.rows].astype(FLOATS[q.dtype]))
    if rng.random() < 0.15:
        x = rng.integers(256, size=x.nbytes, dtype=np.uint8).view(x.dtype)
    return x


def random_quant(rng, layout, dtype, fp4, nv):
    if layout in ("flat", "rows"):
        cols = pick(rng, 32, 32, 64, 96, 128, 160, 256, 512)
        rows = pick(rng, *(n for n in (2, 3, 4, 7, 8, 16, 24, 32, 36) if n * cols <= 4608))
        r = pick(rng, rows, int(rng.integers(1, rows + 1)))
        c = pick(rng, cols, int(rng.integers(1, cols + 1)))
        if dtype != "f32" and 128 % cols == 0:
            rows = up(rows, 128 // cols)
        return Quant(layout, dtype, fp4, nv, rows, cols, r, c, pick(rng, 32, 64))
    unit = 32 if layout == "axis0" else 64
    cols = pick(rng, 32, 64, 96, *(() if fp4 else (16, 48)), *((8, 40) if dtype == "f32" else ()))
    rows = unit * pick(rng, 1, 2)
    c = pick(rng, cols, int(rng.integers(1, cols + 1)))
    pitch = 0 if fp4 else up(cols, 32) + pick(rng, 0, 32)
    r = pick(rng, rows, unit)
    return Quant(layout, dtype, fp4, nv, rows, cols, r, up(c, 1 + fp4), up(2 * cols, 32), pitch)


def check_quant(rng, q):
    before = with_source(quant_data(rng, q))
    kernel = quant_kernel(q, AT, pick(rng, "i8", "ui8", "f8E4M3FN"), pick(rng, "ui8", IR["e8m0"]))
    if q.refused():
        with pytest.raises(tilesim.Error, match="tquant"):
            kernel.run(ub_in=before)
        return None
    result = kernel.run(ub_in=before)
    assert_memory(result, q.apply(before, AT), q)
    return result


FORMS = [("f32", False), ("f16", False), ("bf16", False), ("f16", True), ("bf16", True)]
LAYOUTS = ["flat", "rows", "axis0", "interleaved"]


@pytest.mark.parametrize("nv", [False, True])
@pytest.mark.parametrize(("dtype", "fp4"), FORMS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_quantisation_matches_the_model(layout, dtype, fp4, nv):
    for seed in range((4 if layout in ("flat", "rows") else 2) * SCALE):
        rng = np.random.default_rng([seed, LAYOUTS.index(layout), FORMS.index((dtype, fp4)), nv])
        check_quant(rng, random_quant(rng, layout, dtype, fp4, nv))


@pytest.mark.parametrize(
    "q",
    [
        Quant("flat", "f32", False, False, 8, 128, 8, 128),
        Quant("flat", "f32", False, False, 10, 128, 2, 128),
        Quant("flat", "f32", False, False, 18, 128, 17, 100),
        Quant("flat", "f32", False, True, 18, 128, 17, 100),
        Quant("flat", "f32", False, False, 9, 128, 8, 128),
        Quant("flat", "f16", False, True, 32, 128, 32, 128),
        Quant("flat", "f16", False, True, 4, 128, 4, 127),
        Quant("flat", "bf16", False, False, 12, 32, 9, 32),
        Quant("rows", "bf16", False, False, 4, 64, 3, 33),
        Quant("rows", "f32", False, False, 4, 96, 3, 65),
    ],
    ids=str,
)
def test_quantisation_at_the_edges_of_its_footprints(q):
    assert check_quant(np.random.default_rng(1), q) is not None


@pytest.mark.parametrize(
    "q",
    [
        Quant("flat", "f32", True, False, 4, 64, 4, 64),
        Quant("flat", "f32", False, False, 4, 48, 4, 48),
        Quant("rows", "bf16", False, False, 4, 48, 4, 32),
        Quant("flat", "bf16", False, False, 2, 512, 2, 480),
        Quant("flat", "f16", False, True, 16, 128, 16, 128),
        Quant("axis0", "f32", False, False, 64, 32, 48, 32),
        Quant("interleaved", "f16", False, False, 64, 32, 32, 32, 64),
        Quant("interleaved", "f16", False, False, 64, 32, 64, 32, 96),
    ],
    ids=str,
)
def test_quantisation_refuses(q):
    with pytest.raises(tilesim.Error, match="tquant"):
        quant_kernel(q).run(ub_in=NOISE)


@pytest.mark.parametrize(
    ("one", "other"), [("dst", "src"), ("exp", "dst"), ("max", "src"), ("scaling", "max")]
)
def test_quantisation_refuses_tiles_that_overlap(one, other):
    with pytest.raises(tilesim.Error, match="on the bytes of"):
        quant_kernel(Quant("flat", "f32", False, False, 4, 64, 4, 64), AT | {one: AT[other]}).run(ub_in=NOISE)


def test_quantisation_is_refused_on_a2a3():
    with pytest.raises(tilesim.Error):
        quant_kernel(Quant("flat", "f32", False, False, 4, 64, 4, 64)).run(profile="a2a3", ub_in=NOISE)


def test_quantisation_warns_of_the_register_that_is_never_set():
    ones = with_source(np.ones(4096, FLOATS["bf16"]))
    for rows in (16, 32):
        result = quant_kernel(Quant("flat", "bf16", False, False, rows, 128, rows, 128)).run(ub_in=ones)
        assert [d.id for d in result.diagnostics] == ["assumed-behaviour"] * (rows == 32)


@pytest.mark.parametrize("element", ["u8", "e8m0"])
@pytest.mark.parametrize(
    "q",
    [Quant("flat", "f32", False, False, 18, 128, 17, 128), Quant("rows", "bf16", False, False, 4, 64, 3, 64)],
    ids=str,
)
def test_the_type_of_exp_does_not_change_what_is_clobbered(q, element):
    assert_memory(quant_kernel(q, exp_element=IR[element]).run(ub_in=NOISE), q.apply(NOISE, AT), q)


@pytest.mark.parametrize(
    ("layout", "dtype", "fp4", "nv", "values", "exponent", "codes"),
    [
        ("flat", "f32", False, False, [500, 1, -0.3], 127, "7E38AA"),
        ("flat", "f32", False, True, [500, 1, -0.3], 128, "7830A2"),
        ("flat", "f32", False, False, [np.inf, 1], 247, "7E00"),
        ("flat", "f32", False, False, [0], 0, "0000"),
        ("flat", "f16", True, False, [7, 2.5, -1, 0.25], 127, "470A"),
        ("rows", "f16", True, True, [7, 2.5, -1, 0.25], 128, "2609"),
    ],
)
def test_worked_examples_of_quantisation(layout, dtype, fp4, nv, values, exponent, codes):
    q, x = Quant(layout, dtype, fp4, nv, 2, 64, 2, 64), np.zeros(128, FLOATS[dtype])
    x[: len(values)] = values
    before = with_source(x)
    for ub in (q.apply(before, AT).bytes, quant_kernel(q).run(ub_in=before).ub):
        assert ub[AT["exp"]] == exponent
        assert ub[AT["dst"] :][: len(codes) // 2].tobytes() == bytes.fromhex(codes)
        assert ub[AT["scaling"] :][:4].view(np.float32 if dtype == "f32" else FLOATS["bf16"])[0] == 2.0 ** (
            127 - exponent
        )


@pytest.mark.parametrize(
    ("dtype", "infinite", "largest"), [("f16", 0x7C00, 0x7BFF), ("bf16", 0x7F80, 0x7F7F)]
)
def test_conversions_saturate_after_a_quantisation(dtype, infinite, largest):
    before = with_source(np.full(128, np.finfo(np.float32).max, np.float32))
    for quantised in (False, True):
        k = quant_kernel(Quant("flat", "f32", False, False, 2, 64, 2, 64)) if quantised else Kernel()
        k.tile("wide", "vec", (1, 64), "f32", at=AT["src"])
        k.tile("narrow", "vec", (1, 64), dtype, at=0x20000)
        k.op("tcvt", ["wide"], ["narrow"])
        result = k.run(ub_in=before)
        assert (result.ub[0x20000:][:128].view(np.uint16) == (largest if quantised else infinite)).all()
        assert not quantised or any(d.severity == "warning" for d in result.diagnostics)


def reorder_kernel(axis, lines, groups, element="ui8", spare=0):
    k, height = Kernel(), up(lines, 16)
    if axis == 1:
        shape = (height, up(groups, 32) + spare) if spare else (1, up(height * groups, 32))
        k.tile("src", "vec", shape, element, at=AT["src"])
    else:
        k.tile("src", "vec", (groups, up(lines, 32) + spare), element, valid=(groups, lines), at=AT["src"])
    k.tile("tmp", "vec", (1, up(64 + groups * height // 16, 32)), element, at=AT["tmp"])
    k.tile("dst", "vec", (height, up(groups, 2)), element, ZZ, valid=(lines, groups), at=AT["dst"])
    k.op("tmov", ["src", "tmp"], ["dst"], "" if axis else "{grpAxis = #pto<mx_group_axis axis0>}")
    return k


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("element", ["u8", "e8m0", "hif8"])
def test_scales_are_put_in_order(axis, element):
    for seed in range(4 * SCALE):
        rng = np.random.default_rng([seed, axis, list(IR).index(element)])
        lines, groups = int(rng.integers(1, 100)), pick(rng, 2, 4, 6, 10, 32, 34)
        lines, height = lines if axis else up(lines, 16), up(lines, 16)
        ub = model.Memory(NOISE)
        source = ub.bytes[AT["src"] :][: height * groups]
        if axis:
            source[lines * groups :] = 0
            ub.clobber(AT["tmp"], 0, 64 + groups * height // 16)
        scales = source.reshape(height, groups) if axis else source.reshape(groups, height).T
        ub.put(AT["dst"], model.scale_offsets(height, groups), scales)
        kernel = reorder_kernel(axis, lines, groups, IR[element], pick(rng, 0, 32))
        assert_memory(kernel.run(ub_in=NOISE), ub, (lines, groups))


def test_worked_example_of_the_order_of_scales():
    x = np.zeros((32, 4), np.uint8)
    x[17, 3] = 1
    ub = reorder_kernel(1, 32, 4).run(ub_in=with_source(x)).ub
    assert np.flatnonzero(ub[AT["dst"] :][:128]).tolist() == [99] == [model.scale_offsets(32, 4)[17, 3]]


@pytest.mark.parametrize(("axis", "lines", "groups"), [(1, 16, 3), (0, 16, 3), (0, 24, 2)])
def test_scales_of_other_shapes_are_refused(axis, lines, groups):
    with pytest.raises(tilesim.Error, match="tmov"):
        reorder_kernel(axis, lines, groups).run(ub_in=NOISE)


class Matmul:
    """A product of windows of A and B. Both are held as lines along K, and so are their scales."""

    def __init__(self, rng, mx, form, data, gemv=False, **fixed):
        self.mx, self.form, self.gemv = mx, form, gemv
        self.kinds = [pick(rng, "e4m3", "e5m2") for _ in "ab"]
        self.m, self.n = 1 if gemv else pick(rng, 1, 5, 16, 19, 32), pick(rng, 3, 16, 24, 32)
        self.k = pick(rng, 64, 128, 192, 110, 40) if mx else pick(rng, 7, 32, 64, 90)
        self.compact, self.extract = rng.random(2) < 0.5
        self.placement = pick(rng, "explicit", "asked", "implied", "operands")
        self.left_at, self.right_at = 1024 * rng.integers(8, size=2)
        self.scale_shift = 0
        vars(self).update(fixed)
        self.depth = up(self.k, 64 if mx else 32)
        spare = (32, 64) if self.compact else (0, 0)
        self.lines = [1 if gemv else up(self.m, 16) + spare[0], up(self.n, 16) + spare[0]]
        self.cols = [512 if gemv else self.depth + spare[1], self.depth + spare[1]]
        self.origins = [(16 * pick(rng, 0, 1, 2), 64 * pick(rng, 0, 1, 2)) for _ in "ab"]
        if gemv:
            self.origins[0] = (0, pick(rng, 0, 512))
        if not self.extract:
            self.origins = [(0, 0), (0, 0)]
        self.codes, self.scales = [], []
        for kind, lines, cols, (x, k) in zip(self.kinds, self.lines, self.cols, self.origins, strict=True):
            shape, size = (lines + x, cols + k), np.abs(VALUES[kind])
            usable = np.isin(size, [0, 1, 2, 3, 4]) if data == "exact" else np.isfinite(size)
            if data == "normal":
                usable = (size >= 0.125) & (size <= 16)
            codes = rng.choice(model.CODES[usable], shape)
            spread = {"exact": 1, "normal": 2, "wide": 20, "special": 127}[data]
            centre = 127 + (rng.integers(-70, 62, (shape[0], 1)) if data == "exact" else 0)
            scales = centre + rng.integers(-spread, spread + 1, (shape[0], up(shape[1], 32) // 32))
            if data == "special":
                odd = rng.random(shape) < 0.002
                codes[odd] = rng.choice(model.CODES[~np.isfinite(size)], odd.sum())
                scales[rng.random(scales.shape) < 0.02] = 255
            self.codes.append(codes)
            self.scales.append(scales.astype(np.uint8))
        bias = rng.integers(-9, 9, up(self.n, 16)) if data == "exact" else rng.normal(size=up(self.n, 16))
        self.bias = bias.astype(np.float32)

    def __repr__(self):
        return repr({k: v for k, v in vars(self).items() if k not in ("codes", "scales", "bias")})

    def kernel(self):
        k, inputs = Kernel(), {}
        placed, compact = self.placement in ("explicit", "operands"), "compact=1" if self.compact else ""

        def at(address):
            return address if placed else None

        def move(source, target, origin):
            if self.extract:
                k.op("textract", [source, *map(k.constant, origin)], [target])
            else:
                k.op("tmov", [source], [target])

        for i, name in enumerate("ab"):
            turn = slice(None, None, -1 if i else 1)
            codes, scales, element = self.codes[i], self.scales[i], IR[self.kinds[i]]
            row, boxes, order = self.gemv and not i, (NZ, ZN)[i], (ZZ, NN)[i]
            valid, address = (self.m, self.n)[i], (self.left_at, self.right_at)[i]
            (x, depth), lines, cols = self.origins[i], self.lines[i], self.cols[i]
            k.view(name, *codes.shape[turn], element, by_columns=bool(i))
            inputs["b_columns" if i else "a"] = codes
            k.tile(f"{name}_mat", "mat", codes.shape[turn], element, "" if row else boxes, at=at(i << 16))
            shape, space = (lines, cols)[turn], ("left", "right")[i]
            k.tile(space, space, shape, element, boxes, compact, valid=(valid, self.k)[turn], at=at(address))
            k.op("tload", [name], [f"{name}_mat"])
            move(f"{name}_mat", space, (x, depth)[turn])
            if not self.mx:
                continue
            scale, e8m0, groups = f"s{name}", IR["e8m0"], cols // 32
            if row:
                # A row of scales moves in whole blocks of 32 bytes, from byte 16 times its offset.
                scales = np.pad(scales[:, depth // 32 :], ((0, 0), (depth // 16, 16)))
                groups, depth = 32, depth // 8
            k.view(f"{scale}_gm", 1, scales.size, e8m0)
            inputs[f"{scale}_gm"] = scales if row else model.ordered(scales)[None]
            k.tile(f"{scale}_mat", "mat", scales.shape[turn], e8m0, order, at=at((2 + i) << 16))
            where = address // 16 + self.scale_shift if self.placement == "explicit" else None
            valid = (valid, self.depth // 32)[turn]
            k.tile(scale, "scaling", (lines, groups)[turn], e8m0, order, compact, valid=valid, at=where)
            k.op("tload", [f"{scale}_gm"], [f"{scale}_mat"])
            move(f"{scale}_mat", scale, (x, depth // 32)[turn])
            if self.placement == "asked":
                k.op("tget_scale_addr", [space], [scale])
        shape, valid = (up(self.m, 16), up(self.n, 16)), (self.m, self.n)
        k.tile("acc", "acc", shape, "f32", NZ, "fractal=1024", valid=valid, at=at(0))
        name = ("tgemv" if self.gemv else "tmatmul") + ".mx" * self.mx
        operands = ["left", "sa", "right", "sb"] if self.mx else ["left", "right"]
        if self.form == "bias":
            k.view("bias_gm", 1, shape[1], "f32")
            inputs["bias_gm"] = self.bias[None]
            k.tile("bias_mat", "mat", (1, shape[1]), "f32", at=at(4 << 16))
            k.tile("bias", "bias", (1, shape[1]), "f32", at=at(0))
            k.op("tload", ["bias_gm"], ["bias_mat"])
            k.op("tmov", ["bias_mat"], ["bias"])
            k.op(f"{name}.bias", [*operands, "bias"], ["acc"])
        else:
            k.op(name, operands, ["acc"])
        if self.form == "acc":
            k.op(f"{name}.acc", ["acc", *operands], ["acc"])
        k.view("c", *valid, "f32")
        k.op("tstore", ["acc"], ["c"])
        return k, inputs

    def run(self, **keywords):
        kernel, inputs = self.kernel()
        return kernel.run(inputs, **keywords)

    def operand(self, i):
        """Gives the scaled window, and which of its lines have neither subnormal nor special values."""
        (x, k), kind = self.origins[i], self.kinds[i]
        window = np.s_[x : x + (self.m, self.n)[i], k : k + self.k]
        values = VALUES[kind][self.codes[i]][window]
        normal = ((values == 0) | (np.abs(values) >= model.SMALLEST_NORMAL[kind])).all(1)
        if self.mx:
            values = values * VALUES["e8m0"][self.scales[i]].repeat(32, 1)[window]
        return values, normal & np.isfinite(values).all(1)

    def check(self, bounds=False):
        (a, normal_a), (b, normal_b) = self.operand(0), self.operand(1)
        products = a[:, None] * b
        start = np.zeros((self.m, self.n), np.float32) + (self.bias[: self.n] if self.form == "bias" else 0)
        best = model.lowest_bit(products).min(-1)
        cheap = model.lowest_bit(a).min(1)[:, None] + model.lowest_bit(b).min(1)
        may_be_exact = must_be_exact = normal_a[:, None] & normal_b
        expected, other, true = start, start, start.astype(np.longdouble)
        for _ in range(2 if self.form == "acc" else 1):
            may_be_exact = may_be_exact & model.exact_with(best, expected, products)
            must_be_exact = must_be_exact & model.exact_with(cheap, expected, products)
            expected = model.accumulate(expected, products)
            other = model.accumulate(other, products[..., ::-1], 1)
            true = true + products.astype(np.longdouble).sum(-1)
        result = self.run(bounds=bounds)
        np.testing.assert_array_equal(
            result.outputs["c"].view(np.uint32), expected.view(np.uint32), repr(self)
        )
        if bounds:
            low, high = result.bounds["c"]
            unbounded = (low == -np.inf) & (high == np.inf)
            for value in (true, other, expected):
                assert (((low <= value) & (value <= high)) | unbounded | np.isnan(value)).all(), self
            assert not (unbounded & (np.abs(products).sum(-1) < 2.0**120)).any(), self
        else:
            assert not (result.approximate["c"] & must_be_exact).any(), self
            assert (result.approximate["c"] | may_be_exact).all(), self
        return result


DATA = ["exact", "normal", "wide", "special"]
MATMUL_FORMS = ["plain", "acc", "bias"]
VARIANTS = {
    "fp8": {"mx": False},
    "hif8": {"mx": False, "kinds": ["hif8", "hif8"]},
    "fp8-gemv": {"mx": False, "gemv": True},
    "mx": {"mx": True},
    "mx-gemv": {"mx": True, "gemv": True},
}


@pytest.mark.parametrize("bounds", [False, True])
@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize("variant", VARIANTS)
def test_matmul_matches_the_model(variant, data, bounds):
    for seed in range((3 if variant == "mx" else 1) * SCALE):
        rng = np.random.default_rng([seed, list(VARIANTS).index(variant), DATA.index(data), bounds])
        form = MATMUL_FORMS[(seed + DATA.index(data)) % 3]
        Matmul(rng, form=form, data=data, **VARIANTS[variant]).check(bounds)


def small_matmul(**fixed):
    plain = {"m": 16, "n": 16, "k": 64, "compact": False, "extract": False, "kinds": ["e4m3", "e4m3"]}
    return Matmul(
        np.random.default_rng(3), **({"mx": True, "form": "plain", "data": "exact"} | plain | fixed)
    )


@pytest.mark.parametrize("placement", ["explicit", "asked", "implied", "operands"])
def test_worked_example_of_a_scaled_matmul(placement):
    case = small_matmul(placement=placement)
    case.codes[0][:] = case.codes[1][:] = 0x38
    case.scales[0][:], case.scales[1][:] = [127, 130], [126, 127]
    result = case.check()
    assert (result.outputs["c"] == 272).all()
    assert not result.diagnostics


@pytest.mark.parametrize("mx", [False, True])
@pytest.mark.parametrize("kind", ["e4m3", "e5m2"])
def test_a_subnormal_operand_may_be_flushed(kind, mx):
    case = small_matmul(mx=mx, kinds=[kind, "e4m3"])
    case.codes[0][:], case.codes[1][:] = 0x01, 0x38
    case.scales[0][:] = case.scales[1][:] = 127
    assert case.run().approximate["c"].all()
    low, high = case.run(bounds=True).bounds["c"]
    assert (low <= 0).all()
    assert (high >= 64 * VALUES[kind][1]).all()


def test_bounds_allow_for_a_partial_sum_that_overflows():
    # The products are 2^127 twice and then -2^127 twice, so a sum of f32 in that order is infinite.
    case = small_matmul()
    case.codes[0][:], case.codes[1][:] = 0, 0x38
    case.codes[0][:, :4] = [0x38, 0x38, 0xB8, 0xB8]
    case.scales[0][:], case.scales[1][:] = 254, 127
    case.check(bounds=True)


def test_a_depth_that_is_no_multiple_of_64_is_a_warning():
    assert any(d.severity == "warning" for d in small_matmul(k=110, data="normal").check().diagnostics)


def test_scales_are_read_where_the_hardware_reads_them():
    # The tiles lie one box early, so the matmul finds their second 16 lines in the place of the first.
    case = small_matmul(m=32, n=32, data="normal", placement="explicit", left_at=1024, right_at=1024)
    case.scale_shift = -32
    result = case.run(check=False)
    case.scales = [np.roll(scales, -16, 0) for scales in case.scales]
    products = case.operand(0)[0][:16, None] * case.operand(1)[0][:16]
    expected = model.accumulate(np.zeros((16, 16), np.float32), products)
    np.testing.assert_array_equal(result.outputs["c"][:16, :16], expected)
    assert any(d.severity == "warning" and "scale" in d.message for d in result.diagnostics)


@pytest.mark.parametrize(
    "fixed",
    [
        {"kinds": ["hif8", "hif8"]},
        {"kinds": ["hif8", "e4m3"], "mx": False},
        {"placement": "explicit", "left_at": 512},
    ],
    ids=str,
)
def test_matmul_refuses(fixed):
    with pytest.raises(tilesim.Error):
        small_matmul(**fixed).run()
