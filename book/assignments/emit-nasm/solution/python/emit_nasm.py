"""Writes the program as assembly for nasm.

It also knows the forms that `default.ron` makes, which the assignment leaves out.
"""

from collections.abc import Iterator

from sic_pass import Node, run, unknown

KEYWORDS = {1: "byte", 2: "word", 4: "dword", 8: "qword"}
CONDITIONS = {
    "Eq": "e",
    "Ne": "ne",
    "Lt": "l",
    "Le": "le",
    "Gt": "g",
    "Ge": "ge",
    "Below": "b",
    "BelowEq": "be",
    "Above": "a",
    "AboveEq": "ae",
}


def register(name: str, size: int) -> str:
    """The name of the low `size` bytes of a register."""
    stem = name[1:]
    if stem.isdigit():
        return name + {1: "b", 2: "w", 4: "d", 8: ""}[size]
    return {1: stem.removesuffix("x") + "l", 2: stem, 4: "e" + stem, 8: name}[size]


def slot_offset(slot: Node, frame: Node) -> int:
    """How far a slot lies above rsp."""
    pushed = int(frame["frame_pointer"]) + len(frame["saved"])
    local = frame["outgoing"] + frame["padding"]
    # The return address lies between the pushed registers and the caller's arguments.
    incoming = local + frame["locals"] + 8 * pushed + 8
    start = {"Outgoing": 0, "Local": local, "Incoming": incoming}[slot["area"]]
    return int(start + slot["offset"])


def address(operand: Node, frame: Node) -> str:
    if operand["form"] == "Slot":
        return f"[rsp+{slot_offset(operand, frame)}]"
    terms = []
    if operand["symbol"]:
        terms.append(operand["symbol"])
    if operand["base"]:
        terms.append(operand["base"]["value"])
    if operand["index"]:
        terms.append(f"{operand['index']['value']}*{operand['scale']}")
    return f"[{'+'.join(terms)}{operand['offset']:+}]"


def operand_text(operand: Node, size: int, frame: Node) -> str:
    match operand["form"]:
        case "Reg":
            return register(operand["value"], size)
        case "Imm":
            return str(operand["value"])
        case "Slot" | "Mem":
            return f"{KEYWORDS[size]} {address(operand, frame)}"
    raise unknown(operand)


def instruction(inst: Node, frame: Node) -> str:
    def text(field: str, size: int | None = None) -> str:
        return operand_text(inst[field], size or inst["size"], frame)

    match inst["form"]:
        case "Mov":
            return f"mov {text('dest')}, {text('src')}"
        case "Extend" if inst["from"] == 4:
            if inst["signed"] and text("dest") == "rax" and text("src", 4) == "eax":
                return "cdqe"
            if inst["signed"]:
                return f"movsxd {text('dest')}, {text('src', 4)}"
            return f"mov {text('dest', 4)}, {text('src', 4)}"
        case "Extend":
            mnemonic = "movsx" if inst["signed"] else "movzx"
            return f"{mnemonic} {text('dest')}, {text('src', inst['from'])}"
        case "Lea":
            return f"lea {text('dest')}, {address(inst['src'], frame)}"
        case "Unary":
            return f"{inst['op'].lower()} {text('dest')}"
        case "Binary":
            return f"{inst['op'].lower()} {text('dest')}, {text('src')}"
        case "Shift":
            return f"{inst['op'].lower()} {text('dest')}, {text('count', 1)}"
        case "MulImm":
            return f"imul {text('dest')}, {text('src')}, {inst['factor']}"
        case "MulWide":
            return f"imul {text('src')}"
        case "SpreadSign":
            return "cdq" if inst["size"] == 4 else "cqo"
        case "Idiv":
            return f"idiv {text('src')}"
        case "Test" if inst["right"]["form"] in ("Slot", "Mem"):
            # nasm 3.00 takes memory only as the first operand.
            return f"test {text('right')}, {text('left')}"
        case "Cmp" | "Test":
            return f"{inst['form'].lower()} {text('left')}, {text('right')}"
        case "Set":
            return f"set{CONDITIONS[inst['cond']]} {text('dest', 1)}"
        case "Cmov":
            return f"cmov{CONDITIONS[inst['cond']]} {text('dest')}, {text('src')}"
        case "Push":
            return f"push {text('src', 8)}"
        case "Pop":
            return f"pop {text('dest', 8)}"
        case "Jmp":
            # A `Short` reach would not do: it assumes addresses from rbp, which are shorter.
            return f"jmp strict near .{inst['target']}"
        case "Jcc":
            return f"j{CONDITIONS[inst['cond']]} strict near .{inst['target']}"
        case "Call":
            return f"call {inst['callee']['symbol']}"
        case "TailJump":
            return f"jmp strict near {inst['callee']['symbol']}"
        case "Ret":
            return "ret"
        case "Trap":
            return "ud2"
    raise unknown(inst)


def function_lines(function: Node) -> Iterator[str]:
    yield f"\n; function {function['name']}"
    if function["exported"]:
        yield f"global {function['symbol']}"
    yield f"{function['symbol']}:"
    for block in function["blocks"]:
        # The dot makes a label local to the symbol above it.
        yield f".{block['label']}:"
        for inst in block["insts"]:
            yield f"    {instruction(inst, function['frame'])}"


def datum_lines(datum: Node) -> Iterator[str]:
    yield f"{datum['symbol']}:"
    for item in datum["items"]:
        match item:
            case {"form": "Text", "text": text}:
                # Numbers need no quoting, whatever the text holds.
                yield f"    db {', '.join(map(str, text.encode()))}"
            case {"form": "Int", "cell": "U8", "value": value}:
                yield f"    db {value}"
            case _:
                raise unknown(item)


def emit_nasm(program: Node) -> Node:
    lines = ["default rel"]
    lines += [f"extern {extern['symbol']}" for extern in program["globals"]["externs"]]
    lines.append("section .text")
    for function in program["functions"]:
        lines += function_lines(function)
    lines.append("\nsection .rodata")
    for datum in program["globals"]["data"]:
        lines += datum_lines(datum)
    lines.append("section .note.GNU-stack noalloc noexec nowrite progbits")
    return {"text": "\n".join(lines) + "\n"}


if __name__ == "__main__":
    run(emit_nasm)
