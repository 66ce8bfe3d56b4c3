"""Spells out Microsoft's x64 calling convention at every call, return and function entry."""

from sic_pass import Node, run

ARGUMENT_REGISTERS = ["rcx", "rdx", "r8", "r9"]
RAX = {"form": "Reg", "value": "rax"}


def mov(size: int, dest: Node, src: Node) -> Node:
    return {"form": "Mov", "size": size, "dest": dest, "src": src}


def stack_bytes(count: int) -> int:
    """The stack that a call needs: 8 bytes for each argument, and the registers' always."""
    return 8 * max(count, len(ARGUMENT_REGISTERS))


def place_of(position: int, area: str) -> Node:
    """Where an argument travels. `area` says whose view of the stack is wanted."""
    if position < len(ARGUMENT_REGISTERS):
        return {"form": "Reg", "value": ARGUMENT_REGISTERS[position]}
    return {"form": "Slot", "area": area, "offset": 8 * position}


def call(form: str, invoke: Node, area: str) -> list[Node]:
    """The moves of the arguments, then the call itself."""
    args = invoke["args"]
    # Each source is a virtual register or a constant, so no move overwrites the source of another.
    moves = [mov(arg["size"], place_of(at, area), arg["value"]) for at, arg in enumerate(args)]
    reads = ARGUMENT_REGISTERS[: len(args)]
    return [*moves, {"form": form, "callee": invoke["callee"], "reads": reads}]


def lower(inst: Node, frame: Node) -> list[Node]:
    match inst:
        case {"form": "Invoke", "result": result}:
            frame["outgoing"] = max(frame["outgoing"], stack_bytes(len(inst["args"])))
            code = call("Call", inst, "Outgoing")
            if result is not None:
                code.append(mov(result["size"], result["value"], RAX))
            return code
        case {"form": "TailInvoke"}:
            # Only `default.ron` makes these. The callee takes over this function's arguments.
            return call("TailJump", inst, "Incoming")
        case {"form": "Return", "result": None}:
            return [{"form": "Ret", "reads": []}]
        case {"form": "Return", "result": result}:
            return [mov(result["size"], RAX, result["value"]), {"form": "Ret", "reads": ["rax"]}]
    return [inst]


def lower_function(function: Node) -> None:
    frame = function["frame"]
    frame["frame_pointer"] = True
    for block in function["blocks"]:
        block["insts"] = [new for inst in block["insts"] for new in lower(inst, frame)]
    function["blocks"][0]["insts"][:0] = [
        mov(param["size"], {"form": "Var", "value": param["var"]}, place_of(at, "Incoming"))
        for at, param in enumerate(function["params"])
    ]


def lower_calls(program: Node) -> Node:
    for function in program["functions"]:
        lower_function(function)
    return program


if __name__ == "__main__":
    run(lower_calls)
