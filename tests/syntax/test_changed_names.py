"""Which definitions an edit changed. In each text, the edit turns `1` into `2`."""

import pytest

from supervisor.syntax import changed_names


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.py", "TAX = 1\nclass Cart:\n  def add(s): n = 1\n  def drop(s): pass  # 1", "TAX Cart add"),
        ("a.ts", "export const add = () => { const n = 1 }\ntype Size = 1\nfunction drop() {} // 1", "add Size"),
        ("a.js", "class Cart { add() { return 1 } drop() {} }\nexports.tax = 1", "Cart add tax"),
        ("a.go", "package a\nvar Tax, Fee = 1, 0\nfunc (c Cart) Add() { var n = 1 }\nfunc Drop() {}", "Tax Fee Add"),
        ("a.rs", "const TAX: u8 = 1;\n#[repr(align(1))]\nstruct Cart;\nimpl Cart { fn add() { 1 } }", "TAX Cart add"),
        ("A.java", "class Cart { int TAX = 1; void add() { int n = 1; } void drop() {} }", "Cart TAX add"),
        ("a.kt", "val TAX = 1\nfun Cart.add() {\n val n = 1\n}\nfun drop() {}", "TAX add"),
        ("a.c", "#define TAX 1\nint *add(struct cart *c) { int n = 1; }\nvoid drop() {}", "TAX add"),
        ("a.cpp", "int &Cart::add() { return f(1); }", "add"),
        ("a.cs", "class Cart { const int Tax = 1; void Add() { var n = 1; } void Drop() {} }", "Cart Tax Add"),
        ("a.rb", "TAX = 1\nclass Cart\n def empty?\n n = 1\n end\n def drop; end\nend", "TAX Cart empty?"),
        ("a.php", "<?php const TAX = 1; class Cart { function add() { $n = 1; } function drop() {} }", "TAX Cart add"),
        ("a.swift", "let tax = 1\nstruct Cart {\n func add() { let n = 1 }\n func drop() {}\n}", "tax Cart add"),
        ("a.sh", "TAX=1\nadd() { n=1; }\ndrop() { :; }", "TAX add"),
        ("a.css", "a { top: 1px }", ""),
    ],
    ids=lambda value: value[:6],
)
def test_only_changed_definitions_are_named(path, text, names):
    assert changed_names(path, text, text.replace("1", "2")) == set(names.split())


def test_a_renamed_function_is_known_by_both_names_and_a_moved_one_by_none():
    assert changed_names("a.py", "def a(): f()\ndef b(): g()", "def b(): g()\ndef c(): f()") == {"a", "c"}
    assert changed_names("a.js", "function a() {}\nfunction b() {}", "function b() {}\nfunction c() {}") == {"a", "c"}


def test_a_text_that_does_not_parse_names_nothing():
    assert changed_names("a.py", "def a(): f()", "def a(:") == set()
