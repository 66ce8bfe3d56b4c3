"""Spells out Microsoft's x64 calling convention at every call, return and function entry.

The nodes, without the fields that do not matter here. `sic explain x86-lowered` has them all.

    function    {"params": [{"var": "a.1", "size": 4}], "frame": frame, "blocks": [block]}
    frame       {"frame_pointer": False, "outgoing": 0}
    block       {"label": "entry.1", "insts": [inst]}
    inst, old   {"form": "Invoke", "callee": callee, "args": [arg], "result": arg or None}
                {"form": "Return", "result": arg or None}
    inst, new   {"form": "Mov", "size": 4, "dest": operand, "src": operand}
                {"form": "Call", "callee": callee, "reads": ["rcx", "rdx"]}
                {"form": "Ret", "reads": ["rax"]}
    arg         {"size": 4, "value": operand}
    operand     {"form": "Var", "value": "a.1"}
                {"form": "Imm", "value": 7}
                {"form": "Reg", "value": "rcx"}
                {"form": "Slot", "area": "Incoming" or "Outgoing", "offset": 32}
"""

from sic_pass import Node, run


def lower_function(function: Node) -> None:
    """Lowers one function, in place."""
    function["frame"]["frame_pointer"] = True
    # TODO: fetch the parameters as the first block starts.
    # TODO: replace each `Invoke` and `Return`, and keep all other instructions.
    # TODO: set function["frame"]["outgoing"], with the shadow space.


def lower_calls(program: Node) -> Node:
    for function in program["functions"]:
        lower_function(function)
    return program


if __name__ == "__main__":
    run(lower_calls)
