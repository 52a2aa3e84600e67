"""How deep each kind of edit goes. A row is a file's name and its text, with the edit marked as `«old¦new»`."""

import re

import pytest

from supervisor.syntax import fingerprint_of
from supervisor.syntax.depth import depth_of_change
from supervisor.syntax.fragments import changes_only_comments

EDIT = re.compile(r"«([^«»]*?)¦([^«»]*?)»")

NONE = [
    ("a.py", "«¦# Sums.\n»def add(a, b):\n    «¦'''Adds.'''\n    »return «a+b¦(\n a + b\n)»"),
    ("a.py", "x = «['a', u'b']¦[\"a\", 'b',]»"),
    ("a.py", "x = «'Not a valid name.'¦('Not a valid '\n 'name.')»"),
    ("a.py", "def f():\n    '''«Adds¦Sums».\n\n    >>> f()\n    1\n    '''"),
    ("pkg/__init__.py", "«¦'''The package.'''»"),
    ("a.py", "«¦\ufeff»x = 1«\n¦\r\n»"),
    ("a.js", "«const a = 'it\\'s';¦const a = \"it's\" // Why.»\nf(a«¦,\n»)"),
    ("a.js", "x = «a => a && b || c¦(a) => (a && b) || c»; y = {«'k'¦k»: 1}"),
    ("a.js", "const a = 'b'«;¦» // Why.\n\n// And why.\nconst c = 1"),
    ("a.js", "if (a) b«;¦»\nelse c"),
    ("a.ts", "type A =«¦\n |» 'a' | 'b'\ninterface B { a: 1«;¦» }"),
    ("a.tsx", "x = «<p>Some text <b>here</b></p>¦(\n<p>\n  Some\n  text{' '}\n  <b>here</b>{/* Why. */}\n</p>\n)»"),
    ("a.go", 'package a\nimport («"b"; "c"¦\n"c" // Why.\n"b"\n»)\nfunc f() { b.F(c.G«¦,\n») }'),
    (
        "a.rs",
        "«use a::{c, b};¦use a::b;\nuse a::c;»\n/// «Adds¦Sums».\nfn f() { match a { 1 => «b(),¦{ b() }» _ => c } }",
    ),
    ("a.rs", "/// ```text\n/// «a¦b»\n/// ```\nfn f() {}"),
    ("A.java", 'class A { «¦/** Why. */» String f() { return «"ab"¦("a"\n + "b")»; } }'),
    ("a.kt", "fun f() {\n  g(1«¦,»)«;¦ // Why.»\n}"),
    ("a.c", "#define A 1«¦ // Why.»\nint f() { return «a+b*c¦a + (b * c)»; }"),
    ("a.h", "class A { «¦/* Why. */» int a; };"),
    ("a.cs", "class A {«¦\n/// <summary>Why.</summary>\n» int a = 1; }"),
    ("a.rb", "def f«;¦ # Why.\n» g(«'a'¦\"a\"»)\nend"),
    ("a.php", "<?php «¦/** Why. */» f(«'a'¦\"a\",»);"),
    ("a.swift", "func f() { g()«;¦ // Why.\n» }"),
    ("a.sh", "if a«; ¦ # Why.\n»then b« | ¦ \\\n  |»c; fi"),
    ("a.css", "a«{color:#FFF}¦ {\n  color: #fff; /* Why. */\n}»"),
    ("a.scss", "a { b { top: 0; } }«¦ // Why.»"),
    ("a.html", "<p>Hello«¦\n  <!-- Why. -->»</p><script>f(«'a'¦\"a\"»)</script>"),
]

SURFACE = [
    ("a.py", 'HINT = """Answer «briefly¦briefly, with a table»."""'),
    ("a.py", 'raise ValueError(f"«bad¦no such» size: {size!r}")'),
    ("a.py", 'add_argument("--all", help=_("«Everything¦All of the files»"))'),
    ("a.py", "«import os\n¦»from a import b«, c¦»\nb()"),
    ("a.py", "«import b\nimport a¦import a\nimport b»\na.f(b)"),
    ("test_a.py", "assert f() == 1, '«It is off¦The sum is wrong».'"),
    ("a.ts", "«import a from 'a'\n¦»import { b«, type C¦» } from 'b'\nb()"),
    ("a.ts", "console.log(`«Saved¦Wrote» ${count} files`)"),
    ("a.ts", "const Box = styled.div`margin: «4¦8»px; color: ${colour};`"),
    ("a.ts", "const sizes = { small: '«px-2 text-sm¦px-3 text-xs font-bold»' }"),
    ("a.test.ts", "it('«adds numbers¦sums two numbers»', () => {})"),
    ("i18n/all.ts", "export const en = { home: '«Home¦Start»', note: '«共有三个主题¦一共三个主题»' }"),
    ("a.tsx", 'x = <p«¦ className="wide"» title="«a¦b»">«Save¦Send» {a}«¦!»</p>'),
    ("a.tsx", "x = <p className={cn(«¦'tall', »open && '«a¦b»', `«c¦d» ${big ? '«e¦f»' : ''}`)} />"),
    ("a.jsx", "x = <p style={{ «top: 1¦left: -2, color: 'red'», width }} />"),
    (
        "a.go",
        'package a\nconst p = `You help with orders.\n- Be brief.«¦\n- Call ` + "`find`" + ` first.»\n- Be kind.`',
    ),
    ("a.go", 'package a\nvar p = `<html><style>p { top: «1¦2»px }</style><p class="«a¦b»">«Hi¦Hello»</p>`'),
    ("a.go", "package a\nvar p = `p { color: «red¦blue»; margin: 0; }`"),
    ("a.go", 'package a\n«import "encoding/json"\n¦»// No json here.\nvar e = fmt.Errorf("«open¦read» %s: %w", a, b)'),
    ("a.rs", '«use std::collections::HashMap;\n¦»fn f() { a.expect("«It is set¦The key is set»."); }'),
    ("A.java", '«import a.B;¦» class A { void f() { throw new IOException("«Closed¦It is closed»"); } }'),
    ("a.kt", '«import a.B\n¦»fun f() { println("«Hello¦Welcome back», $name") }'),
    ("a.c", 'void f() { printf("«Read¦Loaded» %d rows\\n", n); }'),
    ("a.cs", 'class A { string F() => $"«Found¦There are» {n} rows."; }'),
    ("a.rb", 'puts "«Hello¦Welcome», #{name}"'),
    ("a.php", '<?php «use A\\B;¦» echo "«Hello there¦Welcome back», $name.";'),
    ("a.swift", 'let a = Text("«Save¦Send» \\(count) files")'),
    ("a.sh", 'echo "«Building¦Now making» $name" >&2'),
    ("a.css", "«¦h1 { margin: 4px; }»"),
    ("a.css", '@import "tailwindcss";\n@theme { --color-*: «initial¦red»; }'),
    ("a.less", "@gap: «4¦8»px;\na { .wide(); top: @gap; }"),
    ("a.sass", "a\n  b\n«    ¦  »top: 0"),
    ("a.vue", '<template><p class="«a¦b»">«Hi¦Hello» {{ a }}</p></template><style>p { top: «0¦1px» }</style>'),
]

SUPPRESSION = [
    ("a.py", "x = 1«¦  # type: ignore»"),
    ("a.py", "x = 1«  # Why.  # noqa¦»\ny = 2«¦  # Why.  # noqa»"),
    ("a.ts", "«¦// @ts-ignore\n»f()"),
    ("a.py", "«import a  # noqa: F401\n¦»x = 1"),
    ("a.go", "package a\nvar x = f()«¦ //nolint:gosec // It is ours.»"),
]

BEHAVIOUR = [
    ("a.py", 'header = """\nimport os  # noqa: «E1¦E2»\n"""\nexec(header)'),
    ("a.go", "package a\nvar x = f(/* a // nolint */ «1¦7»,\n/* b */ 2)"),
    ("locale/parse.py", 'MODE = "«Strict¦Loose»"'),
    # Code.
    ("a.py", "for x in xs:\n    x += 1\n«    ¦»f(x)"),
    ("a.py", "x = «1¦1.0»"),
    ("a.py", "match a:\n    case «None¦False»: f()"),
    ("a.py", "x = «(a,)¦(a)»"),
    ("a.js", "x = «(a + b)¦a + b» * c"),
    ("a.js", "x = a - «(b - c)¦b - c»"),
    ("a.js", "x = «(a?.b)¦a?.b».c"),
    ("a.js", "f(«(a, b)¦a, b»)"),
    ("a.js", "function f() { return« ¦\n»a }"),
    ("a.js", "if (a)«¦;» b()"),
    ("a.js", "x = a «+ +¦++ +»b"),
    ("a.js", "x = [«¦,»]"),
    ("a.js", "x = /a« ¦  »b/"),
    ("a.js", "x = 'a« ¦  »b'"),
    ("a.go", "package a\nfunc f() { a «< -¦<- »b }"),
    ("a.go", 'package a\nvar a = «"\\n"¦`\\n`»'),
    ("a.rs", "fn f() { let a = (1«,¦»); }"),
    ("a.rs", "fn f() { a«;¦» }"),
    ("a.c", "#define F«¦ »(a) a\n"),
    ("a.kt", "val a = b« ¦\n»-c"),
    ("a.rb", "f«¦ »[1]"),
    ("a.rb", "x = «'#{a}'¦\"#{a}\"»"),
    ("a.sh", "a« ¦\n»b"),
    ("a.sh", "a «'$b'¦\"$b\"»"),
    ("a.sh", "a -«¦ »b"),
    # Comments that a tool acts on.
    ("a.py", "«¦#!/usr/bin/env python\n»x = 1"),
    ("a.py", "# /// script\n# dependencies = ['«a¦b»']\n# ///"),
    ("a.py", "def f():\n    '''\n    >>> f()\n    «1¦2»\n    '''"),
    ("a.py", "'''Usage: a «-b¦-c»'''\nfrom docopt import docopt\ndocopt(__doc__)"),
    ("a.ts", "/**\n * @vitest-environment «node¦jsdom»\n */"),
    ("a.ts", '/// <reference types="«a¦b»" />'),
    ("a.tsx", "x = <p>«¦{/* eslint-disable-next-line */}»</p>"),
    ("a.go", "//go:build «linux¦darwin»\n\npackage a"),
    ("a.go", 'package a\n// int a = «1¦2»;\nimport "C"'),
    ("a_test.go", "package a\nfunc Example() {\n// Output:\n// «1¦2»\n}"),
    ("a.rs", "/// ```\n/// assert!(«a¦b»);\n/// ```\nfn f() {}"),
    ("a.rs", "«¦#[ignore]\n»fn f() {}"),
    ("a.rb", "«¦# frozen_string_literal: true\n»f"),
    ("a.php", "<?php /** @dataProvider «a¦b» */ function f() {}"),
    # Strings that are no wording.
    ("a.py", 'MODE = "«fast¦safe»"'),
    ("a.py", 'print(load("«Fast¦Safe»"))'),
    ("a.py", 'x = "select name from «users¦people» where age > 1"'),
    ("a.py", 'x = "git push to the «origin¦mirror»"'),
    ("a.py", 'x = r"Found the \\d+ «rows¦lines»"'),
    ("a.py", 'x = "https://example.com/«a¦b»"'),
    ("a.py", 'x = "Hello there, {«name¦user»}."'),
    ("a.py", "x = \"Answer {name} like this: «yes¦{'a': 1}».\""),
    ("a.py", 'x = f"Hello there, {«name¦user»}."'),
    ("a.py", 'x = """\nimport a\nif a:\n    «start¦stop»()\n"""'),
    ("a.py", 'x = {"The «first¦second» key": 1}'),
    ("a.py", 'x = "No such «file¦folder»" in text'),
    ("a.py", 'x = text.startswith("No such «file¦folder»")'),
    ("a.py", 'GONE = "No such «file¦folder»"\nx = text == GONE'),
    ("tests/test_a.py", 'check(f(), "The sum is «wrong¦right».")'),
    ("a.js", "switch (a) { case 'Not «found¦there»': }"),
    ("a.js", "x = a === 'Not «found¦there»'"),
    ("a.js", "x = sql`Select the «a¦b» thing`"),
    ("a.js", "'use «client¦server»'"),
    ("a.ts", "type A = 'Not «found¦there»'"),
    ("a.tsx", "x = <p className={size === '«a¦b»' ? 'c' : 'd'} />"),
    ("a.tsx", "x = <p className={cn({ wide: «a¦b» })} style={{ top: 1 }} />"),
    ("a.tsx", "x = <p style={{ top: «a¦b» }} />"),
    ("a.tsx", 'x = <a href="/«a¦b»">Go</a>'),
    ("a.go", 'package a\nvar a = strings.Contains(b, "No such «file¦folder»")'),
    ("a.go", 'package a\nvar a = fmt.Errorf("cannot open the file: %«w¦v»", b)'),
    ("a.go", "package a\nvar a = `<html><script>«start¦stop»()</script></html>`"),
    ("a.rs", 'fn f() { match a { "Not «found¦there»" => 1 } }'),
    ("a.rs", 'fn f() { assert_eq!(a, "Not «found¦there»"); }'),
    ("A.java", 'class A { boolean a = "Not «found¦there»".equals(b); }'),
    ("a.kt", 'val a = when (b) { "Not «found¦there»" -> 1 }'),
    ("a.rb", 'case a\nwhen "Not «found¦there»" then 1\nend'),
    ("a.swift", 'let a = b["Not «found¦there»"]'),
    ("a.php", '<?php $a = ["Not «found¦there»" => 1];'),
    ("a.sh", 'echo "Allow «all¦no» users" > rules'),
    ("a.sh", 'grep "Not «found¦there»" log'),
    # Imports that may be needed.
    ("a.py", "«¦import os\n»x = 1"),
    ("a.py", "«import os\n¦»x = os.sep"),
    ("a.py", "«from a import b\n¦»__all__ = ['b']"),
    ("a.py", "«import a.plugin\n¦»x = 1"),
    ("pkg/__init__.py", "«from a import b\n¦»x = 1"),
    ("a.ts", "«import './setup'\n¦»f()"),
    ("a.go", 'package a\n«import _ "b"¦»'),
    ("a.rs", "«use std::io::Write;¦»"),
    ("a.rs", "«pub use a::b;¦»"),
    ("a.kt", "«import a.getValue\n¦»val b by c"),
    # Pages.
    ("a.html", "<script>«start¦stop»()</script>"),
    ("a.html", '<form action="/«a¦b»"></form>'),
    ("a.html", "<p>{% if «a¦b» %}Hi{% endif %}</p>"),
    ("a.vue", '<p :class="«a¦b»">Hi</p>'),
    ("a.vue", "<script setup>«import A from './A.vue'¦»</script><A />"),
    ("a.svelte", "<a on:click={() => «start¦stop»()}>Go</a>"),
    ("a.svelte", "{#if a < «1¦2»}Hi{/if}"),
]


@pytest.mark.parametrize(
    ("depth", "rows"), [("none", NONE), ("surface", SURFACE), ("suppression", SUPPRESSION), ("behaviour", BEHAVIOUR)]
)
def test_each_edit_goes_as_deep_as_its_table_says(depth, rows):
    misjudged = []
    for path, marked in rows:
        old = fingerprint_of(path, EDIT.sub(r"\1", marked))
        new = fingerprint_of(path, EDIT.sub(r"\2", marked))
        if old is None or new is None or depth_of_change(old, new) != depth:
            misjudged.append((path, marked, old and new and depth_of_change(old, new)))
    assert misjudged == []


def test_an_edit_without_both_fingerprints_may_have_changed_anything():
    known = fingerprint_of("a.py", "")
    assert [depth_of_change(*pair) for pair in [(known, None), (None, known), (None, None)]] == ["behaviour"] * 3


@pytest.mark.parametrize(
    ("path", "old", "new", "only_comments"),
    [
        ("a.go", "// Sums.\nfunc sum() {", "// Sums up.\n//\n// Twice.\nfunc sum() {", True),
        ("a.go", "func sum() {", "//go:noinline\nfunc sum() {", False),
        ("a.go", "\tsum()", "\t// sum()", False),
        ("a_test.go", "\t// Output:\n\t// 1", "\t// Output:\n\t// 2", False),
        ("a.py", "    x = 1", "# One.\nx = 1", False),
        ("a.yaml", "a: 1", "# One.\na: 1", False),
    ],
)
def test_what_the_two_texts_of_an_edit_tell_without_their_file(path, old, new, only_comments):
    assert changes_only_comments(path, old, new) == only_comments
