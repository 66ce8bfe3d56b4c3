"""Splits making a struct, a box or an array into an allocation and initialising stores.

It removes these, shown without their "span" fields. `sic explain si-checked` has the whole grammar.

    expr        {"form": "New", "name": "Point", "fields": [field], "ty": type}
                {"form": "NewBox", "value": atom, "ty": type}
                {"form": "Array", "elements": [atom], "ty": type}
                {"form": "RawNewArray", "element": type, "length": atom, "ty": type}
    field       {"name": "x", "value": atom}

It writes these (`sic explain si-allocated`):

    expr        {"form": "Allocate", "ty": type}
                {"form": "AllocateArray", "length": atom, "ty": type}
                {"form": "RawField", "object": atom, "field": "x", "ty": type}
                {"form": "RawIndex", "array": atom, "index": atom, "ty": type}
                {"form": "Unbox", "cell": atom, "ty": type}
                {"form": "Binary", "op": "Less", "left": atom, "right": atom, "ty": "Bool"}
                {"form": "Str", "value": "", "ty": "Str"}
    atom        {"form": "Var", "name": "x.1", "ty": type}
                {"form": "Int", "value": 0, "ty": "Int"}
    stmt        {"form": "Store", "target": expr, "value": atom}
                {"form": "Assign", "var": "x.1", "value": expr}
                {"form": "If", "cond": expr, "then": [stmt], "otherwise": [stmt]}
                {"form": "Loop", "body": [stmt]}
                {"form": "Break"}
"""

from sic_pass import Node, run
from sic_tree import Prelude, rewrite_flat


def expose(expr: Node, prelude: Prelude) -> Node:
    # TODO: `prelude.bind` an allocation, `prelude.add` the stores, and return the variable.
    return expr


def expose_allocation(program: Node) -> Node:
    return rewrite_flat(program, expose)


if __name__ == "__main__":
    run(expose_allocation)
