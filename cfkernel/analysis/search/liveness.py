"""Which locals of a suspended generator can still be read. Dead ones would make equal states look different."""

from __future__ import annotations

import dis
from bisect import bisect_right
from types import CodeType
from typing import Any
from weakref import WeakKeyDictionary

_NEVER_FALLS_THROUGH = frozenset(
    (
        "JUMP_FORWARD",
        "JUMP_BACKWARD",
        "JUMP_BACKWARD_NO_INTERRUPT",
        "RETURN_VALUE",
        "RETURN_CONST",
        "RAISE_VARARGS",
        "RERAISE",
    )
)
_JUMPS = frozenset(dis.hasjrel)
# Any other instruction on locals counts as a read, so that one from a later Python cannot make a live local seem dead.
_ONLY_WRITES = frozenset(("STORE_FAST", "STORE_FAST_STORE_FAST", "DELETE_FAST"))


def _reads_and_writes(instruction: dis.Instruction) -> tuple[set[str], set[str]]:
    name = instruction.opname
    if "FAST" not in name:
        return set(), set()
    variables = instruction.argval if isinstance(instruction.argval, tuple) else (instruction.argval,)
    if name == "STORE_FAST_LOAD_FAST":
        return {variables[1]} - {variables[0]}, {variables[0]}
    return (set(), set(variables)) if name in _ONLY_WRITES else (set(variables), set())


class Liveness:
    def __init__(self, code: CodeType) -> None:
        bytecode: Any = dis.Bytecode(code)
        instructions = list(bytecode)
        self._offsets = [instruction.offset for instruction in instructions]
        index_of = {offset: index for index, offset in enumerate(self._offsets)}
        bit = {name: 1 << index for index, name in enumerate((*code.co_varnames, *code.co_cellvars, *code.co_freevars))}
        handlers = {
            offset: index_of[entry.target]
            for entry in bytecode.exception_entries
            for offset in range(entry.start, entry.end, 2)
        }
        flow = []
        for index, instruction in enumerate(instructions):
            following = [] if instruction.opname in _NEVER_FALLS_THROUGH else [index + 1]
            following += [index_of[instruction.argval]] if instruction.opcode in _JUMPS else []
            reads, writes = (sum(bit[name] for name in names) for names in _reads_and_writes(instruction))
            flow.append((reads, ~writes, following, handlers.get(instruction.offset, len(instructions))))
        self._live = live = [0] * (len(instructions) + 1)
        settled = False
        while not settled:
            settled = True
            for index in reversed(range(len(flow))):
                reads, kept, following, handler = flow[index]
                after = 0
                for successor in following:
                    after |= live[successor]
                now = reads | (after & kept) | live[handler]
                if now != live[index]:
                    live[index], settled = now, False
        self._bit = bit
        self._cells = {*code.co_cellvars, *code.co_freevars}
        self._names: dict[int, tuple[str, ...]] = {}

    def at(self, offset: int) -> tuple[str, ...]:
        if offset not in self._names:
            live = self._live[max(0, bisect_right(self._offsets, offset) - 1)]
            self._names[offset] = tuple(name for name, bit in self._bit.items() if live & bit or name in self._cells)
        return self._names[offset]


_known: WeakKeyDictionary[CodeType, Liveness] = WeakKeyDictionary()


def liveness_of(code: CodeType) -> Liveness:
    found = _known.get(code)
    if found is None:
        found = _known[code] = Liveness(code)
    return found
