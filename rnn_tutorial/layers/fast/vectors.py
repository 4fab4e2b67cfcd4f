"""Arithmetic on the processor's vector registers, written with llvmlite.

Nothing here computes. Each function appends instructions to a function that LLVM will compile.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partialmethod
from typing import Any

from llvmlite import binding, ir

FEATURES = binding.get_host_cpu_features()
# Floats in a vector, and the (rows, vectors) of a product that fit in the registers at once.
LANES, TILES = (16, [(6, 4), (8, 2), (8, 1)]) if FEATURES.get("avx512f") else (8, [(6, 2), (8, 1)])

INT, FLOAT = ir.IntType(64), ir.FloatType()
VECTOR, BITS = ir.VectorType(FLOAT, LANES), ir.VectorType(ir.IntType(32), LANES)


class Value:
    """An integer or a vector of floats, with Python's operators. Addresses are integers."""

    def __init__(self, code: ir.IRBuilder, value: ir.Value) -> None:
        self.code, self.ir = code, value

    def like(self, other: Any) -> ir.Value:
        return other.ir if isinstance(other, Value) else ir.Constant(self.ir.type, other)

    def _apply(self, name: str, other: Any) -> "Value":
        if self.ir.type == INT:
            return Value(self.code, getattr(self.code, name)(self.ir, self.like(other)))
        # "contract" lets LLVM fuse a * b + c. It may not reorder sums or assume away NaN.
        operation = getattr(self.code, f"f{name}")
        return Value(self.code, operation(self.ir, self.like(other), flags=["contract"]))

    __add__ = partialmethod(_apply, "add")
    __sub__ = partialmethod(_apply, "sub")
    __mul__ = partialmethod(_apply, "mul")
    __truediv__ = partialmethod(_apply, "div")
    __and__ = partialmethod(_apply, "and_")
    __mod__ = partialmethod(_apply, "srem")

    def where(self, test: str, limit: Any, yes: Any, no: Any) -> "Value":
        """`yes if self <test> limit else no`, lane by lane. NaN gives `no`."""
        passed = self.code.fcmp_ordered(test, self.ir, self.like(limit))
        return Value(self.code, self.code.select(passed, self.like(yes), self.like(no)))

    def load(self, kind: ir.Type = VECTOR) -> "Value":
        return Value(self.code, self.code.load(self._pointer(kind), align=4))

    def load_one(self) -> "Value":
        """Read one float into every lane."""
        first = self.code.insert_element(VECTOR(None), self.load(FLOAT).ir, INT(0))
        return Value(self.code, self.code.shuffle_vector(first, first, BITS(None)))

    def store(self, value: "Value") -> None:
        self.code.store(value.ir, self._pointer(VECTOR), align=4)

    def _pointer(self, kind: ir.Type) -> ir.Value:
        return self.code.inttoptr(self.ir, kind.as_pointer())


@contextmanager
def loop(start: Any, stop: Value, step: int = 1) -> Iterator[Value]:
    """`for i in range(start, stop, step)`, with a step above 0."""
    code, before = stop.code, stop.code.block
    head, body, after = (code.append_basic_block() for _ in range(3))
    code.branch(head)
    code.position_at_end(head)
    i = code.phi(INT)
    i.add_incoming(stop.like(start), before)
    code.cbranch(code.icmp_signed("<", i, stop.ir), body, after)
    code.position_at_end(body)
    yield Value(code, i)
    i.add_incoming(code.add(i, INT(step)), code.block)
    code.branch(head)
    code.position_at_end(after)


def _exp_parts(x: Value, limit: float) -> tuple[Value, Value]:
    """Give (2^n, e^r - 1) with x = n ln 2 + r, where r is small enough for Taylor's series."""
    x = x.where(">", limit, limit, x.where("<", -87.0, -87.0, x))
    rounder = 1.5 * 2**23 + 127  # adding it rounds, and leaves 2^n's exponent in the low bits
    shifted = x * (1 / math.log(2)) + rounder
    n = shifted - rounder
    ln2_high = 355 / 512  # few enough bits that its product with n is exact
    r = x - n * ln2_high - n * (math.log(2) - ln2_high)
    series = r * (1 / math.factorial(7))
    for k in range(6, 0, -1):
        series = (series + 1 / math.factorial(k)) * r
    exponent = x.code.shl(x.code.bitcast(shifted.ir, BITS), BITS(23))
    return Value(x.code, x.code.bitcast(exponent, VECTOR)), series


def _sigmoid(a: Value) -> Value:
    power, series = _exp_parts(a * -1.0, limit=89.0)  # 2^n is infinite there, so the result is 0
    return Value(a.code, VECTOR(1.0)) / (power * (series + 1.0) + 1.0)


def _tanh(a: Value) -> Value:
    power, series = _exp_parts(a * 2.0, limit=20.0)
    e = power * series + (power - 1.0)  # e^2a - 1, accurate near 0
    return e / (e + 2.0)


ELEMENTWISE: dict[str, Callable[..., Value]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b,
    ">": lambda a, b: a.where(">", b, 1.0, 0.0),
    "select": lambda mask, yes, no: mask.where(">", 0.0, yes, no),
    "linear": lambda a: a,
    "relu": lambda a: a.where("<", 0.0, 0.0, a),
    "sigmoid": _sigmoid,
    "tanh": _tanh,
}


def define(module: ir.Module, name: str, arguments: int) -> list[Value]:
    """Start a function of integers, and give its arguments."""
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), [INT] * arguments), name)
    code = ir.IRBuilder(function.append_basic_block())
    return [Value(code, argument) for argument in function.args]


def define_product(module: ir.Module) -> ir.Function:
    """Define C = A @ B, or C += A @ B. Sizes along a row of B and C, and all strides, are in bytes.

    A step's matrices are too small for BLAS, which would spend its time repacking the weights.
    Here a tile of C stays in the registers while a strip of A and a strip of B stream past.
    """
    C, C_row, A, A_row, A_column, B, B_row, rows, inner, width, add = define(module, "product", 11)
    code, size = C.code, 4 * LANES
    registers = [code.alloca(VECTOR) for _ in range(max(h * w for h, w in TILES))]

    def tile(i: Value, j: Value, height: int, vectors: int) -> None:
        places = [(r, v, registers[r * vectors + v]) for r in range(height) for v in range(vectors)]
        for *_, total in places:
            code.store(VECTOR(0.0), total)
        with loop(0, inner) as k:
            b = [(B + B_row * k + j + size * v).load() for v in range(vectors)]
            for r, v, total in places:
                a = (A + A_column * k + A_row * (i + r)).load_one()
                code.store((Value(code, code.load(total)) + a * b[v]).ir, total)
        with code.if_else(code.icmp_signed("!=", add.ir, INT(0))) as branches:
            for adding, branch in zip((True, False), branches, strict=True):
                with branch:
                    for r, v, total in places:
                        c, result = (
                            C + C_row * (i + r) + j + size * v,
                            Value(code, code.load(total)),
                        )
                        c.store(result + c.load() if adding else result)

    def largest_first(total: Value, steps: list[int]) -> Iterator[tuple[Value, int]]:
        start: Any = 0
        for step in steps:
            stop = total - (total - start) % step
            with loop(start, stop, step) as position:
                yield position, step
            start = stop

    heights = {size * vectors: height for height, vectors in TILES}
    for j, step in largest_first(width, list(heights)):
        for i, height in largest_first(rows, [heights[step], 4, 2, 1]):
            tile(i, j, height, step // size)
    code.ret_void()
    code.function.attributes.add("noinline")
    return code.function


@contextmanager
def tiny_numbers_as_zero(code: ir.IRBuilder) -> Iterator[None]:
    """Flush denormal floats as TensorFlow does. Vanishing gradients make many, which are slow."""
    if not FEATURES.get("sse2"):
        yield
        return
    word = ir.IntType(32)
    saved, changed = code.alloca(word), code.alloca(word)
    signature = ir.FunctionType(ir.VoidType(), [saved.type])
    read, write = (
        code.module.declare_intrinsic(f"llvm.x86.sse.{verb}mxcsr", fnty=signature)
        for verb in ("st", "ld")
    )
    code.call(read, [saved])
    code.store(code.or_(code.load(saved), word(0x8040)), changed)
    code.call(write, [changed])
    yield
    code.call(write, [saved])
