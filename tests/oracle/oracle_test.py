"""Seeded comparisons with Python, Jinja and PyYAML, and of the schema with the spec reader."""

import json
import random
import warnings

import jinja2
import jsonschema
import yaml

from expressions import JINJA, PARAMS, PYTHON, Expressions
from programs import ROOT, ProgramTest

warnings.simplefilter("ignore", SyntaxWarning)


def attempt(action, *arguments):
    try:
        return action(*arguments)
    except (ArithmeticError, AttributeError, LookupError, SyntaxError, TypeError, ValueError,
            jinja2.TemplateError):
        return None


class Templates(ProgramTest):
    def expand(self, dialect, text):
        self.write("s.yaml", json.dumps({"t": {"dialect": dialect, "params": PARAMS}}))
        self.write("t.glsl", text)
        done = self.shadergen("expand", "s.yaml", status=None)
        self.assertIn(done.returncode, (0, 1))
        return done.stdout if done.returncode == 0 else None

    def test_expressions_mean_what_they_do_in_python(self):
        make = Expressions(1, PYTHON)
        values = {text: attempt(lambda text: repr(eval(text, dict(PARAMS))), text)
                  for text in (make.of() for _ in range(5000))}
        good = [text for text, value in values.items() if value is not None]
        self.assertGreater(len(good), 2500)
        lines = self.expand("dollar", "".join(f"${{repr({text})}}\n" for text in good))
        if lines is None:
            self.fail(self.shadergen("expand", "s.yaml", status=1).stderr)
        for text, line in zip(good, lines.splitlines(), strict=True):
            self.assertEqual(line, values[text], text)
        for text in [text for text, value in values.items() if value is None][:100]:
            self.assertIsNone(self.expand("dollar", f"${{{text}}}"), text)

    def test_formats_give_what_they_do_in_python(self):
        pick = random.Random(4).choice
        values = ["0", "7", "-255", "True", "-0.0", "2.5", "1e16", "1e-5", "999999.5", "'aé'",
                  "float('inf')"]
        texts = []
        for _ in range(2000):
            size = pick(["", "1", "12"]) + pick(["", ".0", ".3"]) + pick("dxXoeEfFgGs")
            spec = "".join(pick(part) for part in (["", "<", "^", "=", "*>"], ["", "+", " "],
                                                   ["", "#"], ["", "0"]))
            flags = pick(["", "-", "+", " ", "#", "0", "-0", "+#0"])
            texts += [f"format({pick(values)}, '{spec}{size}')",
                      f"'%{flags}{size}' % {pick(values)}"]
        wanted = {text: value for text in texts if (value := attempt(eval, text)) is not None}
        lines = self.expand("dollar", "".join(f"${{{text}}}\n" for text in wanted))
        self.assertEqual(dict(zip(wanted, (lines or "").splitlines())), wanted)

    def jinja_block(self, make, depth):
        pick = make.random.choice

        def tag(body):
            return "{%" + pick(["", "", "-"]) + f" {body} " + pick(["", "", "-"]) + "%}"

        def inner():
            return self.jinja_block(make, depth - 1)

        def of(kind=None):
            return make.of(kind, 2)

        forms = [lambda: pick([" a ", "\n", "  b\n  ", "{# c #}", " {#- c -#} "]),
                 lambda: "{{" + pick([" ", "- "]) + of() + pick([" ", " -"]) + "}}",
                 lambda: tag(f"set n = {of('I')}") + "{{ n }}",
                 lambda: "{{ " + pick("nm") + " | default('?') }}",
                 lambda: tag("raw") + " {{ x }} " + tag("endraw"),
                 lambda: tag("include 'part.h'"),
                 lambda: tag("import 'part.h' as p") + "{{ p.show(" + of() + ") }}"]
        if depth > 0:
            forms += [
                lambda: (tag(f"if {of()}") + inner() + tag(f"elif {of('B')}") + inner()
                         + tag("else") + inner() + tag("endif")),
                lambda: (tag(f"for m in {of('L')}" + pick(["", " if m > 1"])) + "{{ loop."
                         + pick(["index", "index0", "first", "last", "length", "revindex"]) + " }}"
                         + inner() + tag("else") + inner() + tag("endfor")),
                lambda: (tag(f"macro f(n, k={of('F')})") + "{{ k }}" + inner()
                         + tag("endmacro") + "{{ f(" + of("I") + ") }}"),
                lambda: tag("set t") + inner() + tag("endset") + "{{ t }}",
                lambda: tag("filter upper") + inner() + tag("endfilter"),
                lambda: tag(f"with m = {of('I')}") + inner() + tag("endwith")]
        return "".join(pick(forms)() for _ in range(make.random.randint(1, 3)))

    def test_templates_render_as_they_do_in_jinja(self):
        self.write("part.h", "{% macro show(v) %}<{{ v }}>{% endmacro %}{{ n | default(0) }}\n")
        # The optimiser would raise the errors of constants in branches that are not taken.
        jinja = jinja2.Environment(loader=jinja2.FileSystemLoader(self.folder), optimized=False,
                                   undefined=jinja2.StrictUndefined, keep_trailing_newline=True)

        def render(text):
            return jinja.from_string(text).render(PARAMS)

        make = Expressions(2, JINJA)
        rendered = 0
        for _ in range(400):
            text = self.jinja_block(make, 2)
            wanted = attempt(render, text)
            # Jinja lets some undefined values pass, as into a list, which are errors here.
            if "UNDEFINED" in (wanted or "").upper():
                continue
            ours = self.expand("jinja2", text)
            if ours is None and wanted is not None:
                self.assertRegex(self.shadergen("expand", "s.yaml", status=1).stderr,
                                 "out of range|sequence is empty", text)
            else:
                self.assertEqual(ours, wanted, text)
                rendered += wanted is not None
        self.assertGreater(rendered, 250)


class Specs(ProgramTest):
    def test_scalars_have_the_values_that_pyyaml_gives(self):
        pieces = ["0", "1", "7", "9", ".", "_", "-", "+", "e", "e+", "x", "0x", "0b", ":", "F",
                  "true", "No", "null", "ON", "inf"]
        pick = random.Random(3)
        words = {"".join(pick.choices(pieces, k=pick.randint(1, 4))) for _ in range(3000)}
        words = sorted(word for word in words if word != "-" and not word.endswith(":")
                       and attempt(yaml.safe_load, f"- {word}"))
        spec = "t:\n  params:\n    V:\n" + "".join(f"      - {word}\n" for word in words)
        self.write("t.yaml", spec)
        self.write("t.glsl", "$for v in V:\n  ${repr(v)}\n")
        ours = self.shadergen("expand", "t.yaml").stdout.splitlines()
        theirs = yaml.safe_load(spec)["t"]["params"]["V"]
        for word, line, value in zip(words, ours, theirs, strict=True):
            self.assertEqual(line, repr(value), word)

    def test_the_schema_and_the_reader_agree(self):
        schema = jsonschema.Draft7Validator(
            json.loads((ROOT / "specs/shadergen.schema.json").read_text()))
        for path in [*(ROOT / "specs").glob("*.yaml"), *(ROOT / "examples").rglob("*.yaml")]:
            schema.validate(yaml.safe_load(path.read_text()))
        self.write("t.glsl", "")
        combination = "{combination: {parameter_names: [A], combos: [{parameter_values: [1], %s}]}}"
        for body, valid in [
                ("", True), ("{forall: {A: [1, {VALUE: 2, SUFFIX: b}, {RANGE: [3, 4]}]}}", True),
                ("{shader_variants: [{NAME: a}, b], dialect: tera, where: 'True'}", True),
                ("{forall: %s}" % (combination % "suffix: x"), True),
                ("{forall: %s}" % (combination % "sufix: x"), False),
                ("{param: {}}", False), ("{dialect: jinja}", False), ("{params: [A]}", False),
                ("{where: [a]}", False), ("{where: }", False),
                ("{variants: [{}]}", False), ("{forall: {A: []}}", False),
                ("{forall: {A: [{RANGE: [1]}]}}", False), ("{forall: {A: [{SUFFIX: a}]}}", False)]:
            self.write("t.yaml", f"t: {body}")
            self.assertEqual(schema.is_valid(yaml.safe_load(f"t: {body}")), valid, body)
            self.shadergen("list", "t.yaml", status=0 if valid else 1)
