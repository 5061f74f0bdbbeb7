"""Arithmetic from words. They are rewritten as a formula, whose tree is walked and never run."""

import ast
import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal

from bimac.parsing.numbers import AMOUNT, value_of

LARGEST = 1e18
SIGNIFICANT_DIGITS = 6

_N = r"(?:-?\d+(?:\.\d+)?|\([^()]*\))"
_AND = "(?:and|与|和|跟)"
# In order. Each leaves signs in place of its words, and a word that none knows makes the sum unreadable.
REWRITES = {
    r"\b(?:what|what's|whats|is|are|the|how much|calculate|equals?|dollars?|pounds?|euros?|a|an)\b"
    r"|[$£€¥=?,。]|等于|是?多少|[是得]?几|(?:帮我|请)?计?算一?下?|块钱?|元": " ",
    r"(?:negative|负|(?<=of )-|(?<=of )minus) *(?=\d)": "-",
    r"\bpi\b|π|圆周率": str(math.pi),
    r"open (?:bracket|parenthes[ie]s)|左括号": "(",
    r"close (?:bracket|parenthes[ie]s)|右括号": ")",
    r"per ?cent(?:age)?": "%",
    rf"百分之 *({_N})": r"\1%",
    rf"({_N}) *(?:squared|的? *平方(?!根)|²)": r"((\1)**2)",
    rf"({_N}) *(?:cubed|的? *立方(?!根)|³)": r"((\1)**3)",
    rf"({_N}) *的 *({_N}) *次[方幂]": r"((\1)**\2)",
    rf"(?:cube root(?: of)?) *({_N})|({_N}) *(?:的 *立方根|开立方)": r"cbrt(\1\2)",
    rf"(?:square root(?: of)?|sqrt(?!\()|root(?: of)?|√|根号下?) *({_N})"
    rf"|({_N}) *(?:的 *(?:算术)?平方根|开平?方|开根号)": r"sqrt(\1\2)",
    rf"square of +({_N})": r"((\1)**2)",
    rf"factorial(?: of)? +({_N})|({_N}) *(?:factorial|的 *阶乘)": r"factorial(\1\2)",
    rf"^ *({_N}) *% +off(?: of)? +(.+)": r"(\2)*(1-\1/100)",
    rf"^(.+?) *打 *({_N}) *折": lambda found: (
        f"({found[1]})*{found[2]}/{100 if float(found[2]) > 10 else 10}"
    ),
    rf"^ *({_N}) *(?:plus|\+|加上?) *({_N}) *% *(?:tax|tip|vat)? *$": r"\1*(1+\2/100)",
    rf"^ *({_N}) *(?:minus|less|-|减去?) *({_N}) *% *$": r"\1*(1-\2/100)",
    rf"({_N}) *%(?: +(?:tip|tax) +(?:on|for|of))?": lambda found: (
        f"({found[1]}/100)" + "*" * found[0][-1].isalpha()
    ),
    r"^ *(?:add(?: up| together)?|sum(?: of)?|total of) +(.+)"
    r"|^(.+?)(?:的 *总?和|之和|相加|加起来)": lambda found: re.sub(
        rf"{_AND}|to|、|(?<=\d) +(?=\d)", "+", (found[1] or found[2]).strip()
    ),
    r"^ *(?:average|mean) of +(.+)|^(.+?)的 *平均[值数]": lambda found: "({})/{}".format(
        "+".join(numbers := re.findall(_N, found[1] or found[2])), len(numbers)
    ),
    r"^ *(?:subtract|take(?: away)?) +(.+?) +(?:away +)?from +(.+)": r"(\2)-(\1)",
    rf"^ *difference between +({_N}) +and +({_N})": r"abs(\1-\2)",
    r"^ *(?:multiply|product of) +(.+?) +(?:by|and|with) +(.+)": r"(\1)*(\2)",
    r"^ *(?:divide|split) +(.+?) +(?:by|into|between|among) +(.+?)(?:people|ways)? *$": r"(\1)/(\2)",
    r"(?:raised )?to +power(?: of)?|\^": "**",
    r"divided +(?:by|into)|over|÷|除以?|split +between": "/",
    r"multiplied +by|times|×|\bx\b|(?<=\d)x|乘以?|\bof\b|的": "*",
    r"plus|\band\b|再?加上?": "+",
    r"minus|take away|less|−|再?减[去掉]?": "-",
    r"double|twice": "2*",
    r"倍|再": "",
}
OPERATORS: dict[type[ast.AST], Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
}
FUNCTIONS: dict[str, Callable[[float], float]] = {
    "abs": abs,
    "sqrt": math.sqrt,
    "cbrt": math.cbrt,
    "factorial": lambda number: math.gamma(number + 1),
}


class UnreadableError(Exception):
    pass


def in_digits(text: str) -> str:
    def digits(found: re.Match[str]) -> str:
        # 1/2 stays a division, or 6/2/3 would be misread.
        is_division = re.fullmatch(r"\d+/\d+", found[0])
        return found[0] if is_division else f" {Decimal(repr(value_of(found[0]))):f} "

    return re.sub(AMOUNT, digits, text.replace("一半", "0.5"))


def worked_out(words: str) -> float:
    """Raises `UnreadableError`, `OverflowError`, or `ArithmeticError` where there is no such number."""
    words = re.sub(
        "([一二三四五六七八九])([一二三四五六七八九])(?=折)", r"\1点\2", words
    )  # 七五折 is 7.5 tenths.
    formula = in_digits(words.rstrip(".!"))
    for pattern, replacement in REWRITES.items():
        formula = re.sub(pattern, replacement, " ".join(formula.split()))  # type: ignore[call-overload]
    try:
        tree = ast.parse(formula.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise UnreadableError from error
    if isinstance(tree, ast.Constant):
        raise UnreadableError
    return _value(tree)


def spoken_number(number: float) -> str:
    """Whole numbers are exact up to 15 digits, which is all that a float holds."""
    digits = max(SIGNIFICANT_DIGITS, min(15, len(f"{abs(number):.0f}") + 2))
    return f"{Decimal(f'{number + 0:.{digits}g}').normalize():f}"


def is_rounded(number: float) -> bool:
    return abs(number) >= 1e15 or not math.isclose(float(spoken_number(number)), number, rel_tol=1e-14)


def _value(node: ast.AST) -> float:
    """In floats, so that no power can take long."""
    try:
        match node:
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                result = float(number)
            case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
                result = OPERATORS[type(sign)](_value(left), _value(right))
            case ast.UnaryOp(sign, operand) if type(sign) in OPERATORS:
                result = OPERATORS[type(sign)](_value(operand))
            case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
                result = FUNCTIONS[name](_value(argument))
            case _:
                raise UnreadableError
    except ValueError as error:  # the root of a negative number
        raise ArithmeticError from error
    if abs(result) > LARGEST:
        raise OverflowError
    return result
