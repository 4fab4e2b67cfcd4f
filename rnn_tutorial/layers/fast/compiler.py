"""Compile a recorded step into a loop over time. Sizes are arguments, so one loop fits all."""

import ctypes
import functools
import threading
from typing import Any

from llvmlite import binding, ir

from rnn_tutorial.layers.fast import vectors
from rnn_tutorial.layers.fast.recording import Array, Program
from rnn_tutorial.layers.fast.vectors import INT, LANES, VECTOR, Value, loop

_LLVM = threading.Lock()  # the compiler's state is shared


@functools.cache
class Loop:
    """A program in machine code: `run(table, steps, first_row, rows, features, units, dx)`.

    For each name in `arrays`, the table holds four integers: the array's address, its strides in
    time and by row, and a bit mask for the time index, which lets a short array be reused.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.arrays: dict[str, str | None] = {}  # name: width, in the table's order
        module = ir.Module()

        self._product = ir.Function(module, ir.FunctionType(ir.VoidType(), [INT] * 11), "product")
        self._write(module)
        with _LLVM:
            address = _machine_code(module)
        self.run = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 7)(address)  # releases the GIL

    def _write(self, module: ir.Module) -> None:
        self._table, steps, self._first, self._rows, features, units, dx = vectors.define(
            module, f"loop_{id(self)}", 7
        )
        code, program = steps.code, self.program
        self._sizes = {"features": features, "units": units, "dx": dx, "one": Value(code, INT(1))}
        # The results that are in memory so far, and where.
        self._homes = {n: op.detail for n, op in enumerate(program.operations) if op.kind == "read"}
        with vectors.tiny_numbers_as_zero(code), loop(0, steps) as t:
            self._t = steps - 1 - t if program.backwards else t
            for products, stores in _stages(program):
                for n in products:
                    op = program.operations[n]
                    self._homes[n] = Array(f"scratch {n}")
                    self._multiply(self._homes[n], op.inputs[0], op.detail, op.width)
                for width in ("units", "dx"):
                    self._store([s for s in stores if program.operations[s[1]].width == width])
            for total, left, right in program.sums:
                self._multiply(total, left, self._homes[right], "units", outer=True)
        code.ret_void()

    def _locate(self, array: Array, width: str | None, by_row: bool = True) -> tuple[Value, Value]:
        """Give the address of this step's first row, and the stride to the next row."""
        self.arrays.setdefault(array.name, width)
        entry = self._table + 32 * list(self.arrays).index(array.name)
        address, time_stride, row_stride, wrap = ((entry + 8 * k).load(INT) for k in range(4))
        address += time_stride * ((self._t + array.shift) & wrap)
        return address + row_stride * self._first if by_row else address, row_stride

    def _bytes(self, width: Any) -> Value:
        return ((self._sizes[width] + (LANES - 1)) & -LANES) * 4  # in whole vectors

    def _multiply(
        self, out: Array, left: int, right: Array, width: Any, outer: bool = False
    ) -> None:
        """out = left @ right for a weight `right`, or with `outer`, out += left.T @ right."""
        left_width: Any = self.program.operations[left].width
        A, A_row = self._locate(self._homes[left], left_width)
        size = self._sizes[left_width]
        strides, shape = (
            ((4, A_row), (size, self._rows)) if outer else ((A_row, 4), (self._rows, size))
        )
        B = self._locate(right, width, by_row=outer)
        C = self._locate(out, width, by_row=not outer)
        arguments = (*C, A, *strides, *B, *shape, self._bytes(width), int(outer))
        A.code.call(self._product, [A.like(argument) for argument in arguments])

    def _store(self, stores: list[tuple[Array, int]]) -> None:
        """Compute these results in one pass over the rows, a vector at a time."""
        if not stores:
            return
        operations, code = self.program.operations, self._t.code
        width, before = operations[stores[0][1]].width, code.block

        def address(array: Array, width: str | None) -> Value:
            with code.goto_block(before):  # read the table outside the loops
                start, stride = self._locate(array, width)
            return start + stride * row

        @functools.cache
        def compute(n: int) -> Value:
            op = operations[n]
            if n in self._homes:
                return (address(self._homes[n], op.width) + column).load()
            if op.kind == "read row":
                return address(op.detail, "one").load_one()
            if op.kind == "constant":
                return Value(code, VECTOR(op.detail))
            return vectors.ELEMENTWISE[op.kind](*map(compute, op.inputs))

        with loop(0, self._rows) as row, loop(0, self._bytes(width), 4 * LANES) as column:
            for (array, _), value in zip(stores, [compute(n) for _, n in stores], strict=True):
                (address(array, width) + column).store(value)
        self._homes |= {n: array for array, n in stores}


def _stages(program: Program) -> list[tuple[list[int], list[tuple[Array, int]]]]:
    """Order the work as (products, then elementwise stores), as many times as products nest."""
    operations = program.operations
    depth: list[int] = []
    for op in operations:
        depth.append(max((depth[n] for n in op.inputs), default=0) + (op.kind == "@"))

    operands = {n for _, *pair in program.sums for n in pair}
    needed = operands | {n for _, n in program.stores}
    for n in reversed(range(len(operations))):
        if n in needed:
            needed.update(operations[n].inputs)
    products = [n for n in sorted(needed) if operations[n].kind == "@"]
    operands |= {operations[n].inputs[0] for n in products}
    # A product reads from memory, so its operands are stored too.
    unstored = [n for n in sorted(operands) if operations[n].kind not in ("read", "@")]
    stores = [*program.stores, *((Array(f"scratch {n}"), n) for n in unstored)]
    return [
        ([n for n in products if depth[n] == d], [s for s in stores if depth[s[1]] == d])
        for d in range(max(depth) + 1)
    ]


def _machine_code(module: ir.Module) -> int:
    engine, machine = _engine()
    _add(engine, machine, module)
    return engine.get_function_address(module.functions[1].name)


@functools.cache
def _engine() -> tuple[binding.ExecutionEngine, binding.TargetMachine]:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
        cpu=binding.get_host_cpu_name(), features=vectors.FEATURES.flatten(), jit=True
    )
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
    _add(engine, machine, vectors.define_product(ir.Module()).module)
    return engine, machine


def _add(
    engine: binding.ExecutionEngine, machine: binding.TargetMachine, module: ir.Module
) -> None:
    parsed = binding.parse_assembly(str(module))
    parsed.triple, parsed.data_layout = machine.triple, str(machine.target_data)
    tuning = binding.create_pipeline_tuning_options(speed_level=1)
    tuning.loop_unrolling = False
    passes = binding.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(parsed, passes)
    engine.add_module(parsed)
    engine.finalize_object()
