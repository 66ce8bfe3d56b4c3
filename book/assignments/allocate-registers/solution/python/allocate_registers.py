"""Puts as many virtual registers as it can in real ones, by colouring a graph.

This is Chaitin's allocator with Briggs's optimistic colouring. A variable that gets no register
stays virtual, and `assign-slots` gives it a slot.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from sic_pass import Node, run

CALLER_SAVED = ["rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11"]
CALLEE_SAVED = ["rbx", "r12", "r13", "r14", "r15"]

# The forms that overwrite `dest` without reading it. All others that have a `dest` do both.
OVERWRITING = ("Mov", "Extend", "Lea", "Set", "MulImm")
# The registers that a form reads, and those that it writes, without naming them.
IMPLIED = {
    "SpreadSign": (["rax"], ["rdx"]),
    "Idiv": (["rax", "rdx"], ["rax", "rdx"]),
    "MulWide": (["rax"], ["rax", "rdx"]),
    "Call": ([], CALLER_SAVED),
}
LOOP_WEIGHT = 10

# A register, real or virtual, as its form and name: ("Reg", "rax") or ("Var", "x.1").
Place = tuple[str, str]
Graph = dict[Place, set[Place]]


def operands(node: Node) -> Iterator[tuple[str, Node]]:
    """The registers that an instruction names, each with its field."""
    for field, value in node.items():
        match value:
            case {"form": "Reg" | "Var"}:
                yield field, value
            case {"form": "Mem"}:
                yield from operands(value)


def place_of(operand: Node) -> Place:
    return operand["form"], operand["value"]


def effects(inst: Node) -> tuple[set[Place], set[Place]]:
    """The registers that an instruction reads, and those that it writes."""
    implied_reads, implied_writes = IMPLIED.get(inst["form"], ([], []))
    reads = {("Reg", reg) for reg in implied_reads + inst.get("reads", [])}
    writes = {("Reg", reg) for reg in implied_writes}
    for field, operand in operands(inst):
        if field == "dest":
            writes.add(place_of(operand))
        if field != "dest" or inst["form"] not in OVERWRITING:
            reads.add(place_of(operand))
    return reads, writes


def as_move(inst: Node) -> tuple[Place, Place] | None:
    """The destination and source of a move between registers."""
    match inst:
        case {"form": "Mov", "dest": {"form": "Reg" | "Var"}, "src": {"form": "Reg" | "Var"}}:
            return place_of(inst["dest"]), place_of(inst["src"])
    return None


class Flow:
    """The control-flow graph of a function."""

    def __init__(self, function: Node) -> None:
        self.entry: str = function["blocks"][0]["label"]
        self.blocks: dict[str, list[Node]] = {it["label"]: it["insts"] for it in function["blocks"]}
        self.successors: dict[str, list[str]] = {}
        self.predecessors: dict[str, list[str]] = defaultdict(list)
        for label, insts in self.blocks.items():
            self.successors[label] = [inst["target"] for inst in insts if "target" in inst]
            for successor in self.successors[label]:
                self.predecessors[successor].append(label)

    def live_out(self) -> dict[str, set[Place]]:
        """What is live as each block ends."""
        live_out: dict[str, set[Place]] = {label: set() for label in self.blocks}
        pending = dict.fromkeys(self.blocks)
        while pending:
            label, _ = pending.popitem()
            live = set(live_out[label])
            for reads, writes in map(effects, reversed(self.blocks[label])):
                live -= writes
                live |= reads
            for predecessor in self.predecessors[label]:
                if not live <= live_out[predecessor]:
                    live_out[predecessor] |= live
                    pending[predecessor] = None
        return live_out

    def loop_depths(self) -> Counter[str]:
        """How many loops each block is in."""
        loops: dict[str, set[str]] = {}
        for tail, head in self.back_edges():
            # The loop is all that reaches the jump back without passing through the head.
            body, pending = loops.setdefault(head, {head}), [tail]
            while pending:
                label = pending.pop()
                if label not in body:
                    body.add(label)
                    pending += self.predecessors[label]
        return Counter(label for body in loops.values() for label in body)

    def back_edges(self) -> list[tuple[str, str]]:
        """The jumps to a block that a depth-first search is still inside."""
        edges = []
        is_inside: dict[str, bool] = {}

        def visit(label: str) -> None:
            is_inside[label] = True
            for successor in self.successors[label]:
                if successor not in is_inside:
                    visit(successor)
                elif is_inside[successor]:
                    edges.append((label, successor))
            is_inside[label] = False

        visit(self.entry)
        return edges


def interference(flow: Flow) -> Graph:
    """Joins each register that is written to all that are live after the write."""
    graph: Graph = defaultdict(set)
    for label, live in flow.live_out().items():
        for inst in reversed(flow.blocks[label]):
            reads, writes = effects(inst)
            # Both sides of a move hold one value, so they may share a register.
            others = live - reads if as_move(inst) else live
            for written in writes:
                for other in others - {written}:
                    graph[written].add(other)
                    graph[other].add(written)
            live -= writes
            live |= reads
    return graph


def spill_costs(flow: Flow) -> Counter[Place]:
    """An estimate of the memory accesses that each variable would cost in a slot."""
    costs: Counter[Place] = Counter()
    depths = flow.loop_depths()
    for label, insts in flow.blocks.items():
        for inst in insts:
            for _, operand in operands(inst):
                if operand["form"] == "Var":
                    costs[place_of(operand)] += LOOP_WEIGHT ** depths[label]
    return costs


def simplify(graph: Graph, costs: Counter[Place], registers: list[str]) -> list[Place]:
    """Takes the variables out of the graph one by one, and returns them in that order."""
    nodes = set(costs) | {("Reg", reg) for reg in registers}
    degrees = {var: len(graph[var] & nodes) for var in costs}
    order = []
    while degrees:
        low_degree = [var for var, degree in degrees.items() if degree < len(registers)]
        # If no variable is sure of a register, remove the one that is cheapest to spill.
        for var in low_degree or [min(degrees, key=lambda var: costs[var] / degrees[var])]:
            order.append(var)
            del degrees[var]
            for neighbour in graph[var] & degrees.keys():
                degrees[neighbour] -= 1
    return order


def select(order: list[Place], graph: Graph, flow: Flow, registers: list[str]) -> dict[Place, str]:
    """Puts the variables back in reverse order, each in a register that no neighbour has."""
    partners: dict[Place, list[Place]] = defaultdict(list)
    for insts in flow.blocks.values():
        for dest, src in filter(None, map(as_move, insts)):
            partners[dest].append(src)
            partners[src].append(dest)

    colours = {("Reg", reg): reg for reg in registers}
    for var in reversed(order):
        taken = {colours.get(neighbour) for neighbour in graph[var]}
        # The register at the other end of a move is best, because the move then vanishes.
        hints = [colours[partner] for partner in partners[var] if partner in colours]
        free = [reg for reg in hints + registers if reg not in taken]
        if free:
            colours[var] = free[0]
    return colours


def usable_registers(flow: Flow) -> list[str]:
    """Caller-saved registers come first, because they cost no push and pop."""
    fields = {field for insts in flow.blocks.values() for it in insts for field, _ in operands(it)}
    # `patch-instructions` needs r11, and r10 too if part of an address may end up in a slot.
    reserved = ["r10", "r11"] if fields & {"base", "index"} else ["r11"]
    return [reg for reg in CALLER_SAVED + CALLEE_SAVED if reg not in reserved]


def allocate(function: Node) -> None:
    flow = Flow(function)
    registers = usable_registers(flow)
    graph = interference(flow)
    colours = select(simplify(graph, spill_costs(flow), registers), graph, flow, registers)

    used = set(function["frame"]["saved"])
    for block in function["blocks"]:
        for inst in block["insts"]:
            for _, operand in operands(inst):
                if reg := colours.get(place_of(operand)):
                    operand.update(form="Reg", value=reg)
                    used.add(reg)
        block["insts"] = [
            inst for inst in block["insts"] if inst["form"] != "Mov" or inst["dest"] != inst["src"]
        ]
    function["frame"]["saved"] = [reg for reg in CALLEE_SAVED if reg in used]


def allocate_registers(program: Node) -> Node:
    for function in program["functions"]:
        allocate(function)
    return program


if __name__ == "__main__":
    run(allocate_registers)
