from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from numpy.typing import NDArray

_Elements = tuple[NDArray[Any], str]

class Failure(Exception): ...

class Diagnostic:
    id: str
    severity: Literal["error", "warning", "note"]
    message: str
    file: str
    line: int
    column: int
    notes: list[str]
    count: int
    iteration: list[tuple[str, int]]
    remedy: str
    subject: str

# To numpy, the class of that name is just a buffer.
Memory = bytearray

class Port:
    name: str
    kind: Literal["scalar", "memory", "tile"]
    dtype: str
    valid: tuple[int, int]
    may_be_stored_to: bool

class Range:
    begin: int
    end: int

class Bounds:
    low: Memory
    high: Memory
    assumptions: list[str]

class Output:
    port: Port
    memory: Memory
    extents: list[int]
    undefined: list[Range]
    approximate: list[Range]
    never_stored: int
    bounds: Bounds | None

class Buffer:
    def __init__(self, elements: _Elements, /) -> None: ...
    def _read(self) -> Output: ...
    def _handle(self) -> int: ...

class Result:
    status: int
    diagnostics: list[Diagnostic]
    outputs: list[Output]
    ub: Output
    stopped_at: int | None
    unchecked: list[str]
    has_met_condition: bool

class Target:
    def __init__(self, profile: str, is_manual: bool, saturate: bool, /) -> None: ...

class FromLaunch:
    block_index: ClassVar[FromLaunch]
    block_count: ClassVar[FromLaunch]
    subblock_index: ClassVar[FromLaunch]

class Sync:
    by_trace: ClassVar[Sync]
    automatic: ClassVar[Sync]
    manual: ClassVar[Sync]

class Watch:
    def __init__(self, names: list[str], line: int, at_nan: bool, when: list[tuple[str, str]], /) -> None: ...

class Run:
    outputs: list[str]
    with_results: bool
    with_bounds: bool
    ub_fill: int | None
    sync: Sync
    blocks: int
    states_blocks: bool
    max_steps: int
    jobs: int
    watch: Watch

class Kernel:
    function: str
    profile: str
    def arguments(self) -> list[Port]: ...
    def input(self, name: str, /) -> Port: ...
    def require_unambiguous(self, name: str, is_input: bool, /) -> None: ...
    def execute(
        self,
        run: Run,
        inputs: Mapping[str, _Elements | FromLaunch | Buffer],
        ub: _Elements | None,
        only_lints: bool,
        /,
    ) -> tuple[Result, list[str]]: ...

class Trace:
    def __init__(self, text: bytes, file_name: bytes, /) -> None: ...
    def text(self) -> bytes: ...
    def kernel(self, target: Target, function: str, /) -> Kernel: ...
    def kernels(self, target: Target, /) -> list[Kernel]: ...

class Operand:
    name: str
    is_number: bool
    is_optional: bool

class Attribute:
    name: str
    choices: list[str]
    fallback: str

class Signature:
    instruction: str
    mode: str
    summary: str
    operands: list[Operand]
    results: list[str]
    attributes: list[Attribute]
    dtypes: dict[str, list[str]]
    takes_result_dtype: bool
    takes_shape: bool
    takes_tmp: bool
    takes_tile: bool
    may_be_approximate: bool

def signatures() -> list[Signature]: ...
def compute(
    instruction: str,
    operands: list[_Elements],
    target: Target,
    mode: str,
    attributes: dict[str, str],
    dtype: str,
    result_dtype: str,
    shape: list[int],
    with_tmp: bool | None,
    tile: tuple[int, int] | None,
    /,
) -> tuple[list[tuple[Memory, str, list[int]]], list[Diagnostic]]: ...
def find_mismatch(
    got: _Elements,
    want: _Elements,
    bounds: list[_Elements],
    are_of_got: bool,
    rtol: float | None,
    atol: float | None,
    ulp: int | None,
    name: str,
    /,
) -> Diagnostic | None: ...
def relabel_bf16(capsule: object, /) -> bool: ...
def profile_names() -> list[str]: ...
def version() -> str: ...
