"""Candidate edits of whole statements: one that is misplaced, too many, or missing."""

import ast

from autograder.mending.candidates.editor import Editor, Rarity
from autograder.mending.edit import Splice
from autograder.mending.parsed import first_step, names_in, names_read_in
from autograder.model import FaultKind

PLACE, RETURN, MISSING_CASE = FaultKind.PLACE, FaultKind.RETURN, FaultKind.MISSING_CASE
Loop = ast.For | ast.While
Compound = ast.For | ast.While | ast.If
# The methods that change the list on which they are called.
CHANGING_METHODS = ("append", "extend", "insert", "pop", "remove", "reverse", "sort", "clear")


def offer_statement_edits(editor: Editor, node: ast.AST) -> None:
    """Offer the edits of one statement."""
    if not (isinstance(node, ast.stmt) and editor.code.has_own_lines(node)):
        return
    if isinstance(node, ast.FunctionDef):
        if editor.code.has_own_lines(node.body[-1]):
            _add_return(editor, node)
            _guard_arguments(editor, node)
        if not editor.vocabulary.task.function and node in editor.code.statements:
            _place_function(editor, node)
        return
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    _edit_keyword(editor, node)
    if not editor.code.source(node).startswith("elif"):
        _delete(editor, node)
        _move_out(editor, node)
        _move_in(editor, node)
        _exchange(editor, node)


# A statement too many, or in the wrong place


def _delete(editor: Editor, statement: ast.stmt) -> None:
    code = editor.code
    rarity = Rarity.RARE if isinstance(statement, Compound) else Rarity.COMMON
    editor.offer(rarity, FaultKind.EXTRA_STATEMENT, statement, code.removal(statement))


def _move_out(editor: Editor, statement: ast.stmt) -> None:
    """Offer to take a statement out of the loops and conditions around it."""
    code, kind = editor.code, _kind_of_move(editor, statement)
    block = code.block(statement)
    rest = block[block.index(statement) :]
    removal = Splice(code.before(statement), code.after(statement), "")
    for depth, holder in enumerate(code.ancestors(statement)):
        if not isinstance(holder, Compound) or depth > 2:
            return
        indentation = code.indentation(holder)
        if len(block) > 1:
            # A first value that is set again at each turn, and a last step that is taken at each turn.
            line = code.copied(statement, indentation)
            if isinstance(holder, Loop) and isinstance(statement, ast.Assign):
                rarity = Rarity.OBVIOUS if not depth and _resets_a_total(rest) else Rarity.USUAL + depth
                editor.offer(rarity, PLACE, statement, removal, _before(editor, holder, line))
            if len(rest) > 1:
                below = Splice(code.after(holder), code.after(holder), line)
                editor.offer(Rarity.COMMON + depth, kind, statement, removal, below)
        if code.after(holder) != code.after(rest[-1]):
            continue
        if len(rest) < len(block):
            editor.offer(
                Rarity.OBVIOUS if _ends_the_first_turn(editor, statement) else Rarity.USUAL,
                kind if len(rest) == 1 else PLACE,
                statement,
                *code.reindented(rest, indentation),
            )
        elif isinstance(owner := code.parents[statement], ast.If) and block is owner.orelse and depth:
            # `else: return False` within a loop: the answer is known only once the loop has ended.
            else_line = code.text.rindex("else", code.end(owner.body[-1]), code.start(statement))
            header = Splice(code.line_start(code.line_at(else_line)), code.before(statement), "")
            rarity = Rarity.OBVIOUS if _ends_the_first_turn(editor, statement) else Rarity.USUAL
            editor.offer(rarity, PLACE, statement, header, *code.reindented(rest, indentation))


def _resets_a_total(statements: list[ast.stmt]) -> bool:
    """Whether these statements start with `total = 0`, and then add to it once only."""
    match statements:
        case [ast.Assign([ast.Name(total)], ast.Constant(0) | ast.List([])), *others]:
            updates = [each for each in others if _updates(each, total)]
            users = [each for each in others if total in names_in(each)]
            return len(updates) == 1 and users == updates
    return False


def _updates(statement: ast.stmt, variable: str) -> bool:
    """Whether a statement makes a variable's new value out of its old one, with no loop."""
    match statement:
        case ast.AugAssign(ast.Name(name)) | ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"))):
            return name == variable
        case ast.Assign([ast.Name(name)], value):
            return name == variable and variable in names_read_in(value)
        case ast.If(_, body, orelse):
            return any(_updates(each, variable) for each in [*body, *orelse])
    return False


def _ends_the_first_turn(editor: Editor, statement: ast.stmt) -> bool:
    """Whether a statement is the `return` by which a `for` loop surely never gets to its second turn."""
    loop = next((each for each in editor.code.ancestors(statement) if isinstance(each, Loop)), None)
    if not (isinstance(statement, ast.Return) and isinstance(loop, ast.For) and _always_returns(loop.body)):
        return False
    nodes = list(ast.walk(loop))
    last = max((each for each in nodes if isinstance(each, ast.Return)), key=lambda each: each.lineno)
    return statement is last and not any(isinstance(each, ast.Continue) for each in nodes)


def _always_returns(block: list[ast.stmt]) -> bool:
    match block:
        case [*_, ast.If(_, body, orelse)]:
            return _always_returns(body) and _always_returns(orelse)
    return bool(block) and isinstance(block[-1], ast.Return)


def _move_in(editor: Editor, statement: ast.stmt) -> None:
    """Offer to put a statement into the block just above it, or at the start of a loop below it."""
    code, kind = editor.code, _kind_of_move(editor, statement)
    block = code.block(statement)
    index = block.index(statement)
    above = block[index - 1] if index else None
    while isinstance(above, Compound):
        above = (above.orelse or above.body)[-1]
        if code.has_own_lines(above) and not code.source(above).startswith("elif"):
            for count, rarity in ((1, Rarity.USUAL), (2, Rarity.COMMON), (3, Rarity.RARE)):
                if index + count <= len(block):
                    moved = code.reindented(block[index : index + count], code.indentation(above))
                    editor.offer(rarity, kind if count == 1 else PLACE, statement, *moved)
    if not isinstance(statement, ast.Assign):
        return
    # A counter that must start again at each turn.
    assigned = names_in(statement.targets[0])
    removal = Splice(code.before(statement), code.after(statement), "")
    for loop in block[index + 1 :]:
        if isinstance(loop, Loop) and assigned & names_in(loop) and code.has_own_lines(loop.body[0]):
            line = code.copied(statement, code.indentation(loop.body[0]))
            editor.offer(Rarity.USUAL, PLACE, statement, removal, _before(editor, loop.body[0], line))
        elif isinstance(loop, ast.FunctionDef) and assigned & names_in(loop):
            line = code.copied(statement, code.indentation(loop.body[-1]))
            editor.offer(Rarity.USUAL, PLACE, statement, removal, _before(editor, first_step(loop), line))


def _kind_of_move(editor: Editor, statement: ast.stmt) -> FaultKind:
    """OUTPUT if a statement of a program only prints, since moving it computes nothing new. Else PLACE."""
    match statement:
        case ast.Expr(ast.Call(ast.Name(name))) if not editor.vocabulary.task.function:
            function = editor.functions.get(name)
            if name == "print" or (function and "print" in names_in(function)):
                return FaultKind.OUTPUT
    return PLACE


def _exchange(editor: Editor, statement: ast.stmt) -> None:
    """Offer to exchange a statement with the next one."""
    code = editor.code
    block = code.block(statement)
    for following in block[block.index(statement) + 1 :][:1]:
        if code.has_own_lines(following):
            text = code.text[code.before(statement) : code.after(statement)]
            removal = Splice(code.before(statement), code.after(statement), "")
            below = Splice(code.after(following), code.after(following), text)
            editor.offer(Rarity.RARE, PLACE, statement, removal, below)


def _before(editor: Editor, statement: ast.stmt, lines: str) -> Splice:
    position = editor.code.before(statement)
    return Splice(position, position, lines)


# Another keyword


def _ends_its_block(editor: Editor, statement: ast.stmt) -> bool:
    """Whether nothing follows a statement in its block, but for the stub's `raise`."""
    block = editor.code.block(statement)
    return all(isinstance(later, ast.Raise) for later in block[block.index(statement) + 1 :])


def _gives_no_result(editor: Editor, statement: ast.stmt) -> bool:
    """Whether a statement is a bare `return`, or the stub's `raise` where the `return` should be."""
    return isinstance(statement, ast.Return) or "NotImplementedError" in editor.code.source(statement)


def _edit_keyword(editor: Editor, statement: ast.stmt) -> None:
    code, start = editor.code, editor.code.start(statement)
    is_in_function = isinstance(code.scope(statement), ast.FunctionDef)

    def retype(rarity: int, kind: FaultKind, old: str, new: str) -> None:
        editor.offer(rarity, kind, statement, Splice(start, start + len(old), new))

    match statement:
        case ast.Expr(ast.Call(ast.Name("print"), [_, *_] as shown)) if is_in_function:
            # The words that a student prints around a result are no part of it.
            results = [each for each in shown if not _is_wording(each)] or shown
            rarity = Rarity.OBVIOUS if _stands_for_a_return(editor, statement) else Rarity.USUAL
            editor.replace(rarity, RETURN, statement, f"return {', '.join(map(code.source, results))}")
        case ast.Expr() if is_in_function and _ends_its_block(editor, statement):
            retype(Rarity.USUAL, RETURN, "", "return ")
        case ast.Return(ast.Call(ast.Name("print"), [value]) as call):
            editor.keep_only(Rarity.OBVIOUS, RETURN, call, value)
        case ast.Return(None) | ast.Raise() if is_in_function and _gives_no_result(editor, statement):
            for result in _results(editor, statement):
                editor.replace(Rarity.USUAL, RETURN, statement, f"return {result}")
        case ast.Return(value) if value and not isinstance(value, ast.Constant):
            for result in editor.vocabulary.plain_results:
                editor.replace(Rarity.RARE, RETURN, value, result)
            for variable in editor.variables(statement):
                editor.replace(Rarity.FAR_FETCHED, RETURN, value, f"len({variable})")
        case ast.Return(ast.Constant() as value) if editor.loop_variables(statement):
            # The result for one item was taken for the result of the whole function.
            for name in editor.list_variables(statement):
                editor.replace(
                    Rarity.COMMON, RETURN, statement, f"{name}.append({code.source(value)}); continue"
                )
        case ast.Break():
            retype(Rarity.COMMON, PLACE, "break", "continue")
        case ast.Continue():
            retype(Rarity.COMMON, PLACE, "continue", "break")
        case ast.If() if code.text.startswith("elif", start):
            retype(Rarity.COMMON, FaultKind.CONDITION, "elif", "if")
            editor.offer(
                Rarity.COMMON, FaultKind.CONDITION, statement, Splice(start, code.end(statement.test), "else")
            )
        case ast.If():
            retype(Rarity.COMMON, FaultKind.CONDITION, "if", "elif")
            retype(Rarity.RARE, FaultKind.CONDITION, "if", "while")
        case ast.While():
            retype(Rarity.RARE, FaultKind.CONDITION, "while", "if")
    if isinstance(statement, ast.If | ast.While) and code.has_own_lines(statement.body[-1]):
        _end_block(editor, statement)
    if isinstance(statement, Loop) and is_in_function and not statement.orelse:
        _add_result_of_a_vain_search(editor, statement)


def _is_wording(value: ast.expr) -> bool:
    return isinstance(value, ast.Constant) and isinstance(value.value, str)


def _stands_for_a_return(editor: Editor, statement: ast.stmt) -> bool:
    """Whether a `print` ends a function that never returns, although its result is needed."""
    code, function = editor.code, editor.code.scope(statement)
    if not isinstance(function, ast.FunctionDef) or not _ends_its_block(editor, statement):
        return False
    if any(isinstance(each, ast.Return) and each.value for each in ast.walk(function)):
        return False
    uses = [each for each in code.parents if isinstance(each, ast.Name) and each.id == function.name]
    is_result_used = any(not isinstance(code.parents.get(code.parents[use]), ast.Expr) for use in uses)
    return is_result_used or function.name == editor.vocabulary.task.function


def _end_block(editor: Editor, statement: ast.If | ast.While) -> None:
    """Offer the last line that a block may lack: the `break` of a search, or the step of a counter."""
    code, last = editor.code, statement.body[-1]
    indentation = code.indentation(last)
    if isinstance(statement, ast.While):
        for name in sorted(names_in(statement.test) & set(editor.variables(statement))):
            editor.insert_line(
                Rarity.USUAL, MISSING_CASE, statement, code.after(last), f"{indentation}{name} += 1"
            )
    elif any(isinstance(each, Loop) for each in code.ancestors(statement)):
        editor.insert_line(Rarity.COMMON, MISSING_CASE, last, code.after(last), f"{indentation}break")
        # A search for the best item keeps the item, and forgets to keep its score.
        match statement.test:
            case ast.Compare(left, [ast.Lt() | ast.Gt() | ast.LtE() | ast.GtE()], [right]):
                for best, score in ((right, left), (left, right)):
                    if isinstance(best, ast.Name):
                        line = f"{indentation}{best.id} = {code.source(score)}"
                        editor.insert_line(Rarity.COMMON, MISSING_CASE, statement, code.after(last), line)


def _place_function(editor: Editor, function: ast.FunctionDef) -> None:
    """Offer to call a main function that nothing calls, or to define a function before its first use."""
    code = editor.code
    if function.name not in editor.read_names and not function.args.args:
        editor.insert_line(Rarity.USUAL, MISSING_CASE, function, len(code.text), f"{function.name}()")
    above = code.statements[: code.statements.index(function)]
    users = [
        each for each in above if not isinstance(each, ast.FunctionDef) and function.name in names_in(each)
    ]
    if users:
        removal = Splice(code.before(function), code.after(function), "")
        editor.offer(
            Rarity.OBVIOUS, PLACE, users[0], removal, _before(editor, users[0], code.copied(function, ""))
        )


# What a function lacks at its start or at its end


def _add_return(editor: Editor, function: ast.FunctionDef) -> None:
    code, last = editor.code, function.body[-1]
    if isinstance(last, ast.Return):
        return
    # The faulty place is the function's very last statement, however deep.
    statements = (each for each in ast.walk(last) if isinstance(each, ast.stmt))
    at = max(statements, key=lambda statement: statement.lineno)
    for result in _results(editor, last):
        editor.insert_line(
            Rarity.USUAL, RETURN, at, code.after(last), f"{code.indentation(last)}return {result}"
        )


def _add_result_of_a_vain_search(editor: Editor, loop: Loop) -> None:
    """Offer a result for when a loop ends without meeting its `break`."""
    code, indentation = editor.code, editor.code.indentation(loop)
    if any(isinstance(each, ast.Break) for each in ast.walk(loop)):
        for result in _results(editor, loop):
            line = f"{indentation}else: return {result}"
            editor.insert_line(Rarity.RARE, MISSING_CASE, loop, code.after(loop), line)


def _results(editor: Editor, statement: ast.stmt) -> list[str]:
    """What the function around a statement may have meant to return."""
    variables = editor.variables(statement)
    sizes = [f"len({variable})" for variable in variables if variable in editor.containers]
    return [*variables, *sizes, *editor.vocabulary.plain_results]


def _guard_arguments(editor: Editor, function: ast.FunctionDef) -> None:
    """Offer to handle an empty argument apart, and to work on a copy of an argument that gets changed."""
    code, first = editor.code, first_step(function)
    indentation = code.indentation(function.body[-1])
    for parameter in function.args.args:
        name = parameter.arg
        uses = [each for each in ast.walk(function) if isinstance(each, ast.Name) and each.id == name]
        uses = sorted((use for use in uses if use in code.parents), key=code.start)
        if not uses:
            continue
        # An empty list most often fails where one of its items is read.
        indexed = [use for use in uses if isinstance(code.parents[use], ast.Subscript)]
        fixed = [use for use in indexed if not editor.loop_variables(use)]
        at = (fixed or [use for use in uses if editor.holds_items(use)] or uses)[0]
        for result in editor.vocabulary.plain_results:
            guard = f"{indentation}if not {name}:\n{indentation}    return {result}"
            editor.insert_line(Rarity.COMMON, MISSING_CASE, at, code.before(first), guard)
        changes = [use for use in uses if _is_changed(editor, use)]
        if changes and not editor.vocabulary.task.may_change and f"{name}.copy()" not in code.text:
            copy = f"{indentation}{name} = {name}.copy()"
            editor.insert_line(Rarity.USUAL, FaultKind.CHANGED_ARGUMENT, changes[0], code.before(first), copy)


def _is_changed(editor: Editor, use: ast.Name) -> bool:
    match editor.code.parents[use]:
        case ast.Attribute(_, method):
            return method in CHANGING_METHODS
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.AugAssign():
            return True
    return False
