"""Puts as many virtual registers as it can in real ones, by colouring a graph.

The nodes, without the fields that do not matter here. `sic explain x86-lowered` has them all, and
the handout says what each instruction reads and writes.

    function    {"frame": {"saved": []}, "blocks": [{"label": "entry.1", "insts": [inst]}]}
    inst        {"form": "Mov" or "Extend" or "Lea" or "Binary", "dest": operand, "src": operand}
                {"form": "Unary" or "Set", "dest": operand}
                {"form": "Cmp", "left": operand, "right": operand}
                {"form": "Idiv", "src": operand}
                {"form": "Call" or "Ret", "reads": ["rdi"]}
                {"form": "Jmp" or "Jcc", "target": "loop.2"}
                {"form": "SpreadSign" or "Trap"}
    operand     {"form": "Var", "value": "x.1"}
                {"form": "Reg", "value": "rax"}
                and the forms "Imm", "Slot" and "Mem", which name no register here
"""

from sic_pass import Node, run

# A call may destroy these. It destroys r11 too, which is not yours to hand out.
CALLER_SAVED = ["rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10"]
# A call preserves these. A function that writes one lists it in its frame's "saved".
CALLEE_SAVED = ["rbx", "r12", "r13", "r14", "r15"]


def allocate(function: Node) -> None:
    """Allocates the registers of one function, in place."""
    # TODO: find what is live after each instruction.
    # TODO: build the interference graph, and colour it.
    # TODO: replace each coloured `Var` by its `Reg`, and set function["frame"]["saved"].


def allocate_registers(program: Node) -> Node:
    for function in program["functions"]:
        allocate(function)
    return program


if __name__ == "__main__":
    run(allocate_registers)
