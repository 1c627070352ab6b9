"""Random expressions, mostly well typed, in Python's grammar or in Jinja's."""

import random
import re

PARAMS = {"n": 7, "m": -3, "r": 2.5, "s": "ab Cd", "xs": [3, 1, 2], "d": {"a": 1, "b": 2}}

# A capital letter in angle brackets stands for an expression: Integer, Float, Bool, String, List.
LEAVES = {"I": ["0", "1", "2", "5", "12", "n", "m"], "F": ["0.5", "1.0", "0.1", "1e-05", "r"],
          "B": ["True", "False"], "S": ["''", "'a'", "'12'", "' x_y '", "s"],
          "L": ["xs", "[4]", "[]", "[0, -2, 9, 9]"]}
SHARED = {
    "I": ["<I> + <I>", "<I> - <I>", "<I> * <I>", "<I> // <I>", "<I> % <I>", "-<I>", "<I> ** 2",
          "<L>[<I>]", "<I> if <B> else <I>", "<I> or <I>", "<I> and <I>", "d['a']", "<B> + <I>"],
    "F": ["<I> / <I>", "<F> * <F>", "<F> + <I>", "<F> // <F>", "<F> % <I>", "-<F>", "2 ** m"],
    "B": ["<I> < <I>", "<I> <= <F> < <I>", "<S> == <S>", "<S> > <S>", "not <I>", "<I> in <L>",
          "<S> not in <S>", "<B> and <B>", "<B> or <B>", "<L> != <L>", "<S>.startswith(<S>)"],
    "S": ["<S> + <S>", "<S> * 2", "<S>[<I>:]", "<S>.upper()", "'%d|%5.2f' % (<I>, <F>)",
          "<S>.replace('a', <S>)", "'{}{:>4}'.format(<F>, <I>)", "<S>.strip()"],
    "L": ["<L> + <L>", "[<I>, <I>]", "<L>[<I>:<I>]", "<L>[::-1]", "<L> * 2"]}
PYTHON = {
    "I": ["<I> & <I>", "<I> | <I>", "<I> ^ <I>", "<I> << 3", "<I> >> 1", "~<I>", "len(<S>)",
          "sum(<L>)", "max(<L>)", "min(<I>, <I>)", "int(<F>)", "round(<F>)", "abs(<I>)",
          "int(<S>)", "<S>.find(<S>)", "<L>.count(<I>)", "d.get(<S>, <I>)", "divmod(<I>, <I>)[1]"],
    "F": ["float(<I>)", "round(<F>, <I>)", "abs(<F>)", "max(<F>, <I>)"],
    "B": ["any(<L>)", "all(x > <I> for x in <L>)", "bool(<S>)", "<S>.isdigit()", "<L> < <L>"],
    "S": ["str(<L>)", "repr(<S>)", "str(<F>)", "hex(<I>)", "f'{n:03d}{r:.3g}{m:#x}{s!r:^9}'",
          "format(<F>, '+.2e')", "format(<I>, '08b')", "'%-4s%g%o' % (<S>, <F>, <I>)",
          "<S>.title()", "'-'.join(<S>.split())", "<S>.zfill(<I>)", "<S>.center(<I>, '*')",
          "str((<I>,))", "str({<S>: <B>})", "str(list(enumerate(<S>)))"],
    "L": ["sorted(<L>)", "list(range(<I> % 9, <I> % 7, <I>))", "[x * <I> for x in <L> if <B>]",
          "list(reversed(<L>))", "[a + b for a, b in zip(<L>, <L>)]", "list(d.values())"]}
JINJA = {
    "I": ["<F> | int", "<S> | int", "<L> | length", "<L> | sum", "<L> | first", "<L> | max",
          "<I> | abs", "absent | default(<I>)", "d.b"],
    "F": ["<I> | float", "<F> | round", "<F> | round(1, 'floor')", "<S> | float"],
    "B": ["<I> is odd", "<I> is divisibleby 3", "absent is defined", "<F> is number", "true",
          "<S> is not string"],
    "S": ["<S> ~ <I>", "<F> ~ <B>", "<L> | join(<S>)", "<S> | upper", "<S> | trim", "<S> | title",
          "<S> | replace('a', 'b')", "'%03d' | format(<I>)", "<S> | indent(2, true)",
          "<L> | string", "<S> | capitalize", "d | dictsort | string"],
    "L": ["<L> | sort", "<L> | reverse | list", "<L> | unique | list", "range(<I> % 5) | list",
          "<L> | map('abs') | list", "<L> | select('gt', <I>) | list",
          "<L> | batch(2) | map('sum') | list"]}


class Expressions:
    def __init__(self, seed, own_forms):
        self.random = random.Random(seed)
        self.own_forms = own_forms

    def of(self, kind=None, depth=3):
        kind = kind or self.random.choice("IFBSL")
        if depth == 0 or self.random.random() < 0.15:
            return self.random.choice(LEAVES[kind])
        form = self.random.choice(SHARED[kind] + self.own_forms[kind])

        def operand(match):
            inner = self.of(match[1], depth - 1)
            # Numbers sometimes go without brackets, which tries the precedences.
            return inner if match[1] in "IF" and self.random.random() < 0.3 else f"({inner})"

        return re.sub("<([IFBSL])>", operand, form)
