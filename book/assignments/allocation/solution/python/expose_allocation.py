"""Splits making a struct, a box or an array into an allocation and initialising stores."""

from sic_pass import Node, run
from sic_tree import Prelude, rewrite_flat


def integer(value: int) -> Node:
    return {"form": "Int", "value": value, "ty": "Int"}


def store(place: Node, value: Node) -> Node:
    return {"form": "Store", "target": {**place, "ty": value["ty"]}, "value": value}


def element(array: Node, index: Node) -> Node:
    return {"form": "RawIndex", "array": array, "index": index}


def fill_with_empty_strings(array: Node, length: Node, prelude: Prelude) -> None:
    empty = prelude.bind({"form": "Str", "value": "", "ty": "Str"})
    index = prelude.bind(integer(0))
    is_done = {"form": "Binary", "op": "Equal", "left": index, "right": length, "ty": "Bool"}
    following = {"form": "Binary", "op": "Add", "left": index, "right": integer(1), "ty": "Int"}
    body = [
        {"form": "If", "cond": is_done, "then": [{"form": "Break"}], "otherwise": []},
        store(element(array, index), empty),
        {"form": "Assign", "var": index["name"], "value": following},
    ]
    prelude.add({"form": "Loop", "body": body})


def expose(expr: Node, prelude: Prelude) -> Node:
    match expr["form"]:
        case "New":
            new = prelude.bind({"form": "Allocate", "ty": expr["ty"]})
            for field in expr["fields"]:
                place = {"form": "RawField", "object": new, "field": field["name"]}
                prelude.add(store(place, field["value"]))
        case "NewBox":
            new = prelude.bind({"form": "Allocate", "ty": expr["ty"]})
            prelude.add(store({"form": "Unbox", "cell": new}, expr["value"]))
        case "Array":
            length = integer(len(expr["elements"]))
            new = prelude.bind({"form": "AllocateArray", "length": length, "ty": expr["ty"]})
            for index, value in enumerate(expr["elements"]):
                prelude.add(store(element(new, integer(index)), value))
        case "RawNewArray":
            length = expr["length"]
            new = prelude.bind({"form": "AllocateArray", "length": length, "ty": expr["ty"]})
            if expr["element"] == "Str":
                fill_with_empty_strings(new, length, prelude)
        case _:
            return expr
    return new


def expose_allocation(program: Node) -> Node:
    return rewrite_flat(program, expose)


if __name__ == "__main__":
    run(expose_allocation)
