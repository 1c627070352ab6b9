"""Writes seeded random WGSL programs.

    wgsl_programs.py results|uniformity OUT_FOLDER COUNT

`results` programs fill `out` from `seeds`. WGSL defines every bit of what they give: their floats
are small whole numbers, and their indices are in bounds. `uniformity` programs are not meant to
run; they have barriers and subgroup calls in random places, and some of them are invalid.
"""

import random
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

# In a form, {T} is an operand of the result's type, and {u}, {i}, {f} and {b} are operands of its
# shape. {U} and {B} are scalars; {V} is a vec4 of the result's scalar; <T> is the result's type.
INTEGER_FORMS = [
    *(f"({{T}} {op} {{T}})" for op in "+ - * / % & | ^".split()),
    *(f"{name}({{T}})" for name in "abs countLeadingZeros countOneBits countTrailingZeros".split()),
    *(f"{name}({{T}})" for name in "firstLeadingBit firstTrailingBit reverseBits ~".split()),
    *"({T} << {u});({T} >> {u});min({T}, {T});max({T}, {T});clamp({T}, {T}, {T})".split(";"),
    *"extractBits({T}, {U} % 40, {U} % 40);insertBits({T}, {T}, {U} % 40, {U} % 40)".split(";"),
    *"<T>({u});<T>({i});<T>({b});<T>({f} * 0.25);<T>({f} * 0x1p26);bitcast<<T>>({u})".split(";"),
    "<T>(dot({V}, {V}))",
]
FORMS = {
    "u": [
        *INTEGER_FORMS,
        *"<T>(dot4U8Packed({U}, {U}));<T>(pack4xU8({V}));<T>(pack4xU8Clamp({V} % 400))".split(";"),
        "<T>(unpack4xU8({U})[{U} % 4])",
    ],
    "i": [
        *INTEGER_FORMS,
        *"(-{T});sign({T});<T>(dot4I8Packed({U}, {U}))".split(";"),
        "<T>(i32(pack4xI8Clamp({V} % 400)))",
        "<T>(unpack4xI8({U})[{U} % 4])",
    ],
    "f": [
        *(f"{name}({{T}} * 0.25)" for name in "ceil floor round trunc sign".split()),
        *"<T>({i} % 100);<T>({b});(-{T});abs({T});min({T}, {T});step({T}, {T})".split(";"),
        *(f"clamp({e}, <T>(-99), <T>(99))" for e in ("{T} + {T}", "{T} * {T}")),
        "clamp(fma({T}, {T}, {T}), <T>(-99), <T>(99))",
        "<T>(clamp((mat2x4f({V}, {V}) * mat2x2f({V}.xy, {V}.zw))[{U} % 2][{U} % 4], -99, 99))",
    ],
    "b": [
        *(f"(({{{s}}}) {op} ({{{s}}}))" for s in "uif" for op in "== != < <= > >=".split()),
        *"(!{T});({T} & {T});({T} | {T});<T>({u});<T>(any({V}));<T>(all({V}))".split(";"),
        *["<T>({B} && {B})", "<T>({B} || {B})"] * 4,
    ],
}
COMMON_FORMS = ["select({T}, {T}, {b})", "select({T}, {T}, {B})", "<T>({V}[{U} % 4])"]
SCALARS = {"u": "u32", "i": "i32", "f": "f32", "b": "bool"}
HEAD = """
struct Pair { u: u32, v: vec3<i32> }
struct Box { pairs: array<Pair, 3>, f: f32 }
@group(0) @binding(0) var<storage> seeds: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
var<private> hash: u32;
var<private> base: u32;
var<private> box: Box;
fn mix_in(x: u32) -> u32 { hash = (hash ^ x) * 16777619 + 1; return x; }
"""
COLLECTIVES = ["workgroupBarrier();", "_ = subgroupAdd(1);", "_ = subgroupShuffleUp(1, {U});"]

Type = tuple[str, int]


def spell(of: Type) -> str:
    return SCALARS[of[0]] if of[1] == 1 else f"vec{of[1]}<{SCALARS[of[0]]}>"


@dataclass
class Program:
    rng: random.Random
    uniformity: bool
    names: list[tuple[str, Type, bool]] = field(default_factory=list)  # and whether it is mutable
    functions: int = 0  # that may be called
    count: int = 0

    def fresh(self) -> str:
        self.count += 1
        return f"v{self.count}"

    def leaf(self, of: Type) -> str:
        known = [name for name, its, _ in self.names if its == of]
        if known and self.rng.random() < 0.8:
            return self.rng.choice(known)
        if of[1] > 1:
            return f"{spell(of)}({', '.join(self.leaf((of[0], 1)) for _ in range(of[1]))})"
        word = f"seeds[(base + {self.rng.randrange(64)}) % arrayLength(&seeds)]"
        if self.uniformity:
            word = self.rng.choice(["seeds[0]"] * 8 + ["hash"])
        forms = {"u": "{}", "i": "i32({})", "f": "f32({} % 99)", "b": "({} % 2 == 0)"}
        return forms[of[0]].format(word)

    def fill(self, form: str, of: Type, depth: int) -> str:
        shapes = {"T": of, "U": ("u", 1), "B": ("b", 1), "V": (of[0], 4)}
        return re.sub(
            r"\{(\w)\}",
            lambda hole: self.expression(shapes.get(hole[1], (hole[1], of[1])), depth),
            form.replace("<T>", spell(of)),
        )

    def expression(self, of: Type, depth: int) -> str:
        if depth == 0 or self.rng.random() < 0.15:
            return self.leaf(of)
        forms = FORMS[of[0]] + COMMON_FORMS
        if of == ("u", 1) and not self.uniformity:
            forms += ["mix_in({T})", "box.pairs[{U} % 3].u"] * 4
        return self.fill(self.rng.choice(forms), of, depth - 1)

    def any_type(self) -> Type:
        if self.uniformity:
            return ("u", 1)
        return (self.rng.choice("uuiifb"), self.rng.choice([1, 1, 2, 3, 4]))

    def value(self, form: str, of: Type = ("u", 1)) -> str:
        return self.fill(form, of, self.rng.randrange(2 if self.uniformity else 3))

    def simple_statement(self) -> str:
        roll = self.rng.random()
        mutable = [(name, of) for name, of, may_change in self.names if may_change]
        if roll < 0.25:
            name, of = self.fresh(), self.any_type()
            keyword = self.rng.choice(["let", "var", "var"])
            init = "" if keyword == "var" and roll < 0.05 else self.value(" = {T}", of)
            self.names.append((name, of, keyword == "var"))
            return f"{keyword} {name}: {spell(of)}{init};"
        if roll < 0.55:
            name, of = self.rng.choice(mutable)
            op = self.rng.choice(["", *"+ - * / % ^ |".split()]) if of[0] in "ui" else ""
            if of[1] > 1 and roll < 0.35:
                name, of = self.value(f"{name}[{{U}} % {of[1]}]"), (of[0], 1)
            return self.value(f"{name} {op}= {{T}};", of)
        if roll < 0.6 and self.functions:
            target = self.rng.choice([name for name, of in mutable if of == ("u", 1)])
            callee = self.rng.randrange(self.functions)
            return self.value(f"own.u += f{callee}({{U}}, &{target});")
        if self.uniformity:
            return self.value(self.rng.choice(COLLECTIVES)) if roll < 0.8 else ""
        if roll < 0.78:
            copies = ["box.pairs[{U} % 3] = own;", "own = box.pairs[{U} % 3];"]
            return self.value(self.rng.choice(copies))
        of = self.any_type()
        return self.value(f"mix_in(dot(vec4u({spell((of[0], 4))}({{V}})), vec4u(1, 3, 5, 7)));", of)

    def block(self, depth: int, exits: list[str], last: bool = True) -> str:
        outer = len(self.names)
        lines = [self.statement(depth, exits) for _ in range(self.rng.randint(1, 4))]
        if last and exits and self.rng.random() < 0.25:
            lines.append(self.value(self.rng.choice(exits)))
        del self.names[outer:]
        return "\n".join(lines)

    def statement(self, depth: int, exits: list[str]) -> str:
        if depth == 0 or self.rng.random() < 0.6:
            return self.simple_statement()
        kind = self.rng.choice(["if", "else", "switch", "for", "loop"])
        if kind in ("if", "else"):
            arms = [self.block(depth - 1, exits) for _ in range(1 if kind == "if" else 2)]
            return self.value("if {B} ") + " else ".join(f"{{\n{arm}\n}}" for arm in arms)
        if kind == "switch":
            heads = self.rng.sample(["case 0, 3", "case 1", "default"], 3)
            leaving = [*exits, "break;"]
            cases = (f"{head} {{\n{self.block(depth - 1, leaving)}\n}}" for head in heads)
            return self.value("switch {U} % 5 ") + f"{{\n{' '.join(cases)}\n}}"
        n = self.fresh()
        body = self.block(depth - 1, [*exits, "break;", "continue;"])
        if kind == "for":
            return self.value(f"for (var {n} = {{U}} % 4; {n} > 0; {n}--) ") + f"{{\n{body}\n}}"
        after = f"{self.block(depth - 1, [])}\n{n}++; break if {n} > 2 || {self.value('{B}')};"
        return f"var {n} = 0; loop {{\n{body}\ncontinuing {{\n{after}\n}} }}"

    def text(self) -> str:
        parts = ["enable subgroups;" if self.uniformity else "", HEAD]
        for number in range(self.rng.randint(1, 3)):
            self.names = [(name, ("u", 1), name != "x") for name in ("x", "(*p)", "own.u")]
            body = self.block(3 if self.uniformity else 2, ["return {U};"], last=False)
            parts.append(
                f"fn f{number}(x: u32, p: ptr<function, u32>) -> u32 {{\nvar own: Pair;\n"
                f"{body}\nreturn {self.value('{U}')};\n}}"
            )
            self.functions += 1
        self.names = [("own.u", ("u", 1), True), ("own.v", ("i", 3), True)]
        calls = "".join(f"own.u ^= f{n}(seeds[{n}], &own.u);\n" for n in range(self.functions))
        body = "\n".join(self.statement(3, []) for _ in range(2 if self.uniformity else 4))
        parts.append(
            "@compute @workgroup_size(16)\nfn main(@builtin(global_invocation_id) id: vec3u) {\n"
            f"base = id.x * 7;\nvar own: Pair;\n{calls}{body}\n"
            "out[id.x] = hash ^ own.u ^ u32(dot(own.v, vec3(1, 3, 5)));\n}\n"
        )
        return "\n".join(parts)


def main() -> None:
    out = Path(sys.argv[2])
    out.mkdir(parents=True, exist_ok=True)
    for seed in range(int(sys.argv[3])):
        program = Program(random.Random(seed), sys.argv[1] == "uniformity")
        (out / f"program_{seed}.wgsl").write_text(program.text())


if __name__ == "__main__":
    main()
