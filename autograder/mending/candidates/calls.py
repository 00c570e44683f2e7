"""Candidate edits of calls: another function, other arguments, a call too many or a conversion missing."""

import ast

from autograder.mending.candidates.editor import Editor, Rarity
from autograder.mending.edit import Splice
from autograder.model import FaultKind

CALL, TYPE = FaultKind.CALL, FaultKind.TYPE

# Functions and methods that beginners take for one another.
CONFUSED = [
    ("min", "max"),
    ("int", "float"),
    ("sum", "len"),
    ("sum", "mean", "max"),
    ("set", "list", "tuple"),
    ("append", "extend"),
    ("pop", "remove"),
    ("index", "count"),
    ("keys", "values", "items"),
    ("argmin", "argmax"),
    ("sort", "argsort"),
    ("std", "var"),
    ("any", "all"),
]
# The methods that change their list and return None.
RETURN_NOTHING = ("append", "extend", "insert", "remove", "reverse", "sort")
# The functions that change nothing, and so do nothing if their result is not kept.
ONLY_RETURN = ("abs", "float", "int", "list", "round", "sorted", "sqrt", "str", "tuple")
SORT_KEYS = ("key=lambda item: item[0]", "key=lambda item: item[1]")
# The keyword arguments that a function is often left without.
FORGOTTEN = {
    **dict.fromkeys(("sort", "sorted"), ("reverse=True", *SORT_KEYS)),
    **dict.fromkeys(("min", "max"), (*SORT_KEYS, "axis=0")),
    **dict.fromkeys(("sum", "mean", "std"), ("axis=0", "axis=1", "axis=-1")),
    "zeros": ("dtype=int",),
    "argsort": ('kind="stable"',),
}


def offer_call_edits(editor: Editor, node: ast.AST) -> None:
    """Offer the edits of one call, and those that add a call around an expression."""
    code = editor.code
    match node:
        case ast.Call():
            _edit_function(editor, node)
            _edit_arguments(editor, node)
            _edit_choice(editor, node)
            _edit_lost_result(editor, node)
        case ast.Attribute(counts, "get") if isinstance(code.parents[node], ast.keyword):
            lookup = f"lambda item: {code.source(counts)}.get(item, 0)"
            editor.replace(Rarity.COMMON, FaultKind.MISSING_CASE, node, lookup)
        case ast.Attribute(ctx=ast.Load()) | ast.Name("input") if not editor.is_called(node):
            editor.wrap(Rarity.USUAL, CALL, node, "", "()")
        case ast.Expr(ast.Name(name) as uncalled) if name in editor.functions:
            editor.wrap(Rarity.OBVIOUS, CALL, uncalled, "", "()")
        case ast.Subscript(ast.Name() | ast.Attribute() as function, argument, ast.Load()):
            if isinstance(function, ast.Attribute) or function.id not in editor.variables(node):
                call = f"{code.source(function)}({code.source(argument)})"
                editor.replace(Rarity.USUAL, FaultKind.SYNTAX, node, call)
        # `key=score(item)` for `key=score`.
        case ast.keyword("key", ast.Call(function, arguments) as call):
            is_obvious = any(argument in editor.undefined_names for argument in arguments)
            editor.keep_only(Rarity.OBVIOUS if is_obvious else Rarity.USUAL, CALL, call, function)
    match node:
        case ast.Name(ctx=ast.Load()) | ast.Subscript(ctx=ast.Load()) | ast.Call() | ast.BinOp():
            if not editor.is_called(node):
                _convert(editor, node)
                _sort(editor, node)


def _name_of(call: ast.Call) -> str:
    """The name of the function or of the method that is called, or ""."""
    match call.func:
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return ""


def _edit_function(editor: Editor, node: ast.Call) -> None:
    code, name, end = editor.code, _name_of(node), editor.code.end(node.func)
    for family in CONFUSED:
        if name in family:
            for other in family:
                editor.offer(Rarity.USUAL, FaultKind.NAME, node, Splice(end - len(name), end, other))
    if node.args and name not in ("print", "input"):
        editor.keep_only(Rarity.COMMON, CALL, node, node.args[0])
    match node:
        case ast.Call(ast.Name(), [ast.Call(ast.Name() as inner)]):
            editor.swap(Rarity.COMMON, CALL, node.func, inner)
        # `abs(gaps.sum())` for `abs(gaps).sum()`.
        case ast.Call(ast.Name(), [ast.Call(ast.Attribute(holder, method)) as inner]) if method != "split":
            after = code.text[code.start(inner) : code.end(inner)].rpartition(f".{method}")[2]
            editor.replace(Rarity.COMMON, CALL, node, f"{name}({code.source(holder)}).{method}{after}")
    match node:
        # `(0, 1) (1, 1)` lacks a comma, and `2(a + b)` its sign.
        case ast.Call(ast.Tuple() | ast.List() | ast.Constant() | ast.BinOp() as value):
            opening = code.text.index("(", end)
            sign = ", " if isinstance(value, ast.Tuple | ast.List) else " * "
            editor.offer(Rarity.OBVIOUS, FaultKind.SYNTAX, node, Splice(opening, opening, sign))
        case ast.Call(ast.Name("set"), [items]):
            # A set forgets the order of its items.
            editor.replace(Rarity.COMMON, CALL, node.func, "dict.fromkeys")
        case ast.Call(ast.Name("map"), [_, items]):
            editor.keep_only(Rarity.COMMON, TYPE, node, items)
        case ast.Call(ast.Attribute(_, "join"), [items]):
            editor.wrap(Rarity.USUAL, TYPE, items, "map(str, ", ")")
        case ast.Call(ast.Name("sum"), [ast.Name() as rows]):
            editor.wrap(Rarity.COMMON, CALL, rows, "map(sum, ", ")")
        case ast.Call(ast.Attribute(holder), arguments):
            editor.keep_only(Rarity.RARE, CALL, node, holder)
            if name in ("len", "length", "size", "sum", "max", "min", "sorted") and not arguments:
                function = "len" if name in ("length", "size") else name
                editor.replace(Rarity.USUAL, CALL, node, f"{function}({code.source(holder)})")
        case ast.Call(ast.Name() | ast.Subscript() as items, [index]):
            if isinstance(items, ast.Subscript) or name in editor.variables(node):
                subscript = f"{code.source(items)}[{code.source(index)}]"
                # Any other variable may hold a function.
                rarity = Rarity.OBVIOUS if name in editor.containers else Rarity.USUAL
                editor.replace(rarity, FaultKind.SYNTAX, node, subscript)


def _edit_arguments(editor: Editor, node: ast.Call) -> None:
    code, name = editor.code, _name_of(node)
    arguments: list[ast.expr | ast.keyword] = [*node.args, *node.keywords]
    closing = code.end(node) - 1

    def add(rarity: int, argument: str) -> None:
        editor.offer(rarity, CALL, node, Splice(closing, closing, f", {argument}" if arguments else argument))

    for index, first in enumerate(node.args):
        for second in node.args[index + 1 :]:
            editor.swap(Rarity.COMMON, CALL, first, second)
    for before, argument in zip(arguments, arguments[1:], strict=False):
        editor.offer(Rarity.COMMON, CALL, node, Splice(code.end(before), code.end(argument), ""))
    if len(arguments) == 1:
        editor.replace(Rarity.RARE, CALL, arguments[0], "")
    for keyword in FORGOTTEN.get(name, ()):
        add(Rarity.USUAL, keyword)
    if name == "pop" and not arguments:
        add(Rarity.COMMON, "0")
    if name == "append" and len(node.args) > 1:
        start, end = code.start(node.args[0]), code.end(node.args[-1])
        editor.offer(Rarity.OBVIOUS, CALL, node, Splice(start, start, "("), Splice(end, end, ")"))
    # A function of the notebook may be called with an argument missing.
    definition = editor.functions.get(name)
    if (
        len(arguments) < len(definition.args.args)
        if definition
        else name in editor.vocabulary.task.known_names
    ):
        for variable in editor.variables(node):
            add(Rarity.USUAL if definition else Rarity.RARE, variable)


def _edit_choice(editor: Editor, node: ast.Call) -> None:
    """Offer other ways to choose the best item, and to set it aside so as to choose the next."""
    code, text = editor.code, editor.code.source(node)
    match node:
        case ast.Call(ast.Name("max" | "min" as best), [items], keywords):
            listed = code.operand(items)
            for other in editor.possible_lists(node):
                # The order of the items decides the ties.
                editor.replace(Rarity.USUAL, FaultKind.NAME, items, other)
                if not keywords:
                    # The student took the best score for the item that has it.
                    editor.replace(Rarity.COMMON, CALL, node, f"{other}[{listed}.index({text})]")
                    editor.replace(Rarity.COMMON, CALL, node, f"{best}({other}, key={listed}.count)")
                    by_value = f"{best}({other}, key=lambda item: {listed}.get(item, 0))"
                    editor.replace(Rarity.COMMON, CALL, node, by_value)
        case ast.Call(ast.Attribute(counts, "most_common")):
            for other in editor.possible_lists(node):
                ranked = f"[(max({other}, key={code.source(counts)}.__getitem__),)]"
                editor.replace(Rarity.COMMON, CALL, node, ranked)
        # To remove a score shifts the others away from the items that they belong to.
        case ast.Call(ast.Attribute(ast.Name(scores), "pop" | "remove" as method), [argument]):
            if isinstance(code.parents[node], ast.Expr) and f"min({scores})" in code.text:
                position = code.source(argument)
                position = position if method == "pop" else f"{scores}.index({position})"
                editor.replace(Rarity.USUAL, FaultKind.POSITION, node, f'{scores}[{position}] = float("inf")')


def _sort(editor: Editor, node: ast.expr) -> None:
    """Offer to sort a list that is copied, cut or gone through in the order that it came in."""
    match editor.code.parents[node]:
        case ast.Assign(_, items) | ast.For(iter=items) | ast.Subscript(items, ast.Slice()) if items is node:
            if isinstance(node, ast.Name) and node.id in editor.list_variables(node):
                for key in ("", f", {SORT_KEYS[0]}"):
                    editor.wrap(Rarity.COMMON, FaultKind.MISSING_CASE, node, "sorted(", f"{key})")


def _edit_lost_result(editor: Editor, node: ast.Call) -> None:
    """Mend `items = items.sort()`, which keeps None, and `sorted(items)` alone, which keeps nothing."""
    code, name, parent = editor.code, _name_of(node), editor.code.parents[node]
    if isinstance(parent, ast.Expr):
        if isinstance(node.func, ast.Name) and name != "print":
            _store_result(editor, node, name)
        return
    if not (isinstance(node.func, ast.Attribute) and name in RETURN_NOTHING):
        return
    items = code.source(node.func.value)
    arguments = [*map(code.source, node.args), *map(code.source, node.keywords)]
    if isinstance(parent, ast.Assign | ast.AugAssign):
        editor.offer(Rarity.OBVIOUS, CALL, node, Splice(code.start(parent), code.start(node), ""))
    if name == "sort":
        editor.replace(Rarity.OBVIOUS, CALL, node, f"sorted({', '.join([items, *arguments])})")
    elif name == "reverse":
        editor.replace(Rarity.OBVIOUS, CALL, node, f"{items}[::-1]")
    elif name == "append" and arguments:
        editor.replace_loosely(Rarity.USUAL, CALL, node, f"{items} + [{arguments[0]}]")


def _store_result(editor: Editor, call: ast.Call, function: str) -> None:
    """Offer to keep the result of a call: in its own arguments, or under a name that is missing below."""
    definition = editor.functions.get(function)
    if definition and not any(isinstance(each, ast.Return) and each.value for each in ast.walk(definition)):
        return
    names = [argument.id for argument in call.args if isinstance(argument, ast.Name)]
    for kept in filter(None, (names[:1], names)):
        rarity = Rarity.OBVIOUS if function in ONLY_RETURN and len(kept) == 1 else Rarity.USUAL
        editor.wrap(rarity, FaultKind.NO_EFFECT, call, f"{', '.join(kept)} = ", "")
    missing = [name for name in editor.undefined_names if name.lineno > call.lineno]
    if first := min(missing, key=editor.code.start, default=None):
        rarity = Rarity.USUAL if editor.is_called(first) else Rarity.OBVIOUS
        editor.wrap(rarity, FaultKind.NO_EFFECT, call, f"{first.id} = ", "")


def _convert(editor: Editor, node: ast.expr) -> None:
    """Offer the calls that are often missing around a value, given where it stands."""
    code, parent = editor.code, editor.code.parents[node]
    text = code.source(node)
    if isinstance(parent, ast.Expr | ast.Attribute | ast.For | ast.comprehension):
        return
    if not editor.vocabulary.task.function and not isinstance(node, ast.BinOp):
        # What a program reads is text.
        is_read = "input" in text or isinstance(node, ast.Subscript) or isinstance(parent, ast.ListComp)
        rarity = Rarity.COMMON if is_read else Rarity.RARE
        for function in ("int", "float"):
            editor.wrap(rarity, TYPE, node, f"{function}(", ")")
        if text.endswith((":]", "split()")) or text in editor.containers:
            for function in ("int", "float"):
                editor.wrap(rarity - text.endswith(":]"), TYPE, node, f"list(map({function}, ", "))")
        if text == "input()":
            editor.wrap(Rarity.COMMON, CALL, node, "", ".split()")
    if editor.holds_items(node) or text in editor.containers or isinstance(parent, ast.Return):
        # A copy, where two names would share one list.
        editor.wrap(Rarity.COMMON, TYPE, node, "list(", ")")
    if text in editor.containers and isinstance(parent, ast.Return):
        # Counts, where their shares were asked for.
        editor.replace(Rarity.RARE, FaultKind.MISSING_CASE, node, f"[item / sum({text}) for item in {text}]")
    if isinstance(parent, ast.Call) and isinstance(node, ast.Name):
        # A function that the student applies to one value, and forgets to apply to its fellow.
        for function in editor.functions_of_one_value:
            editor.wrap(Rarity.RARE, CALL, node, f"{function}(", ")")
    if isinstance(parent, ast.BinOp | ast.AugAssign | ast.Compare):
        for opening, closing in (("[", "]"), ("(", ",)"), ("len(", ")"), ("sum(", ")"), ("str(", ")")):
            editor.wrap(Rarity.RARE, TYPE, node, opening, closing)
    is_item = isinstance(parent, ast.ListComp | ast.GeneratorExp)
    if is_item or isinstance(parent, ast.Return | ast.Assign | ast.AugAssign):
        rarity = Rarity.RARE if isinstance(parent, ast.Assign) else Rarity.COMMON
        editor.replace(rarity, FaultKind.CALCULATION, node, f"{code.operand(node)} ** 0.5")
        editor.replace(rarity, FaultKind.CALCULATION, node, f"{code.operand(node)} ** 2")
        editor.wrap(rarity, FaultKind.CALCULATION, node, "abs(", ")")
