"""What we know of each language that tree-sitter parses for us. The kinds of nodes are separated by spaces.

A kind that the installed grammar lacks is passed over, so a row may name those of several versions.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Grammar:
    """One language: where its grammar is, and which kinds of nodes play which part in it."""

    name: str
    module: str  # The Python package that holds the grammar.
    function: str = "language"  # The module's function that gives the grammar.
    comments: str = "comment"
    strings: str = ""
    holes: str = ""  # The children of a string that are code.
    verbatim: str = ""  # Nodes that count letter for letter.
    quotes_alike: bool = False  # An escape means the same between any quotes.
    joins_strings_with: bytes = b"+"  # Empty where they are joined by standing side by side.
    imports: str = ""  # Statements that `imports` can read.
    import_order_counts: bool = False
    blocks: str = ""  # Nodes whose children are statements, in a language where a line's end may end one.
    marked: str = ""  # Nodes that only a space or a comma tells from others, as `f [1]` from `f[1]` in Ruby.
    parentheses: str = "parenthesized_expression"
    operations: str = ""  # Nodes with operands, where the grammar can be trusted on precedence.
    trailing_commas: bytes = b")]}"  # A comma before one of these means nothing.
    spaces_count: bool = False  # A space parts words wherever it stands, as in the shell.
    signs_start_statements: bool = False  # A `-` or `(` first in a line does, which the grammar misses.
    query: str = ""  # More patterns. Their captures are listed below.
    definitions: str = ""  # Functions, classes and types.
    variables: str = ""  # Definitions that count only outside of functions.


# What a row's `query` may capture:
#   @statement       is put between semicolons
#   @optional        is left out, as the comma behind a `match` arm
#   @wrapper         loses its braces if it holds one expression
#   @bare_parameter  is put in parentheses, as the `a` of `a => b`
#   @key             loses its quotes if it is a name
#   @verbatim        counts letter for letter
#   @element, @attribute and @style_call are searched for wording and styles by `jsx`
_JAVASCRIPT_QUERY = """
    (arrow_function parameter: (_) @bare_parameter)
    (else_clause) @statement
    (pair key: (string) @key)
    (call_expression function: (identifier) @style_call
        (#any-of? @style_call "cn" "clsx" "cx" "classNames" "classnames" "twMerge" "twJoin" "css"))
"""
_JSX_QUERY = "(jsx_element) @element (jsx_attribute) @attribute"

_JAVASCRIPT = Grammar(
    name="javascript",
    module="tree_sitter_javascript",
    strings="string template_string",
    holes="template_substitution",
    verbatim="regex hash_bang_line",
    quotes_alike=True,
    imports="import_statement",
    import_order_counts=True,
    blocks="program statement_block class_body switch_case switch_default interface_body object_type",
    operations="binary_expression ternary_expression",
    query=_JAVASCRIPT_QUERY + _JSX_QUERY,
    definitions="function_declaration generator_function_declaration class_declaration abstract_class_declaration"
    " method_definition interface_declaration type_alias_declaration enum_declaration",
    variables="variable_declarator field_definition public_field_definition assignment_expression",
)
_C = Grammar(
    name="c",
    module="tree_sitter_c",
    strings="string_literal raw_string_literal",
    verbatim="char_literal system_lib_string preproc_arg",
    joins_strings_with=b"",
    marked="preproc_params",
    operations="binary_expression conditional_expression",
    trailing_commas=b"}",
    query="(preproc_if condition: (_) @statement) (preproc_def) @statement (preproc_function_def) @statement",
    definitions="function_definition type_definition struct_specifier enum_specifier union_specifier class_specifier"
    " alias_declaration preproc_def preproc_function_def",
    variables="init_declarator",
)
CSS = Grammar(name="css", module="tree_sitter_css")

_ROWS = (
    _JAVASCRIPT,
    replace(
        _JAVASCRIPT,
        name="typescript",
        module="tree_sitter_typescript",
        function="language_typescript",
        verbatim="regex hash_bang_line template_literal_type",
        trailing_commas=b")]}>",
        query=_JAVASCRIPT_QUERY,
    ),
    replace(
        _JAVASCRIPT,
        name="tsx",
        module="tree_sitter_typescript",
        function="language_tsx",
        verbatim="regex hash_bang_line template_literal_type",
        trailing_commas=b")]}>",
    ),
    Grammar(
        name="go",
        module="tree_sitter_go",
        strings="interpreted_string_literal raw_string_literal",
        verbatim="rune_literal",
        imports="import_declaration",
        blocks="source_file block statement_list field_declaration_list interface_type const_declaration"
        " var_spec_list type_declaration",
        operations="binary_expression",
        definitions="function_declaration method_declaration type_spec type_alias",
        variables="const_spec var_spec",
    ),
    Grammar(
        name="rust",
        module="tree_sitter_rust",
        comments="line_comment block_comment",
        strings="string_literal raw_string_literal",
        verbatim="char_literal shebang",
        imports="use_declaration",
        marked="tuple_expression tuple_type tuple_pattern",
        operations="binary_expression",
        trailing_commas=b")]}>",
        query="""
            (match_arm) @statement (match_arm "," @optional) (where_clause "," @optional) (where_predicate) @statement
            (match_arm value: (block) @wrapper) (closure_expression body: (block) @wrapper)
        """,
        definitions="function_item function_signature_item struct_item enum_item union_item trait_item type_item"
        " macro_definition",
        variables="const_item static_item",
    ),
    Grammar(
        name="java",
        module="tree_sitter_java",
        comments="line_comment block_comment",
        strings="string_literal",
        verbatim="character_literal",
        imports="import_declaration",
        operations="binary_expression ternary_expression",
        definitions="method_declaration constructor_declaration class_declaration interface_declaration"
        " enum_declaration record_declaration annotation_type_declaration",
        variables="variable_declarator",
    ),
    Grammar(
        name="kotlin",
        module="tree_sitter_kotlin",
        comments="line_comment block_comment",
        strings="string_literal multiline_string_literal",
        holes="interpolation",
        verbatim="character_literal shebang",
        imports="import",
        signs_start_statements=True,
        blocks="source_file block class_body lambda_literal when_expression",
        trailing_commas=b")]}>",
        definitions="function_declaration class_declaration object_declaration type_alias",
        variables="property_declaration",
    ),
    _C,
    replace(_C, name="cpp", module="tree_sitter_cpp", parentheses=""),  # `return (a);` may give a reference.
    Grammar(
        name="csharp",
        module="tree_sitter_c_sharp",
        comments="comment documentation_comment",
        strings="string_literal verbatim_string_literal raw_string_literal interpolated_string_expression",
        holes="interpolation",
        verbatim="character_literal interpolation_format_clause preproc_arg",
        operations="binary_expression conditional_expression",
        definitions="method_declaration constructor_declaration property_declaration class_declaration"
        " struct_declaration interface_declaration enum_declaration record_declaration delegate_declaration",
        variables="variable_declarator",
    ),
    Grammar(
        name="ruby",
        module="tree_sitter_ruby",
        strings="string heredoc_body",
        holes="interpolation",
        verbatim="regex subshell character delimited_symbol bare_string bare_symbol uninterpreted",
        blocks="program body_statement block_body then else do begin ensure parenthesized_statements interpolation",
        marked="argument_list",
        parentheses="",
        definitions="method singleton_method class module",
        variables="assignment",
    ),
    Grammar(
        name="php",
        module="tree_sitter_php",
        function="language_php",
        strings="string encapsed_string heredoc_body nowdoc_body",
        holes="variable_name member_access_expression member_call_expression subscript_expression"
        " dynamic_variable_name nullsafe_member_access_expression nullsafe_member_call_expression"
        " function_call_expression scoped_call_expression",
        verbatim="text shell_command_expression",
        joins_strings_with=b".",
        imports="namespace_use_declaration",
        definitions="function_definition method_declaration class_declaration interface_declaration"
        " trait_declaration enum_declaration",
        variables="const_element",
    ),
    Grammar(
        name="swift",
        module="tree_sitter_swift",
        comments="comment multiline_comment",
        strings="line_string_literal multi_line_string_literal",
        holes="interpolated_expression",
        verbatim="raw_string_literal regex_literal shebang_line directive diagnostic",
        blocks="source_file statements class_body enum_class_body protocol_body",
        parentheses="",
        definitions="function_declaration protocol_function_declaration class_declaration protocol_declaration"
        " typealias_declaration",
        variables="property_declaration",
    ),
    Grammar(
        name="shell",
        module="tree_sitter_bash",
        strings="string raw_string heredoc_body",
        holes="expansion simple_expansion command_substitution arithmetic_expansion",
        verbatim="ansi_c_string regex expansion extglob_pattern",
        joins_strings_with=b"\0",  # Nothing does.
        blocks="program compound_statement do_group if_statement elif_clause else_clause case_item subshell"
        " command_substitution process_substitution",
        parentheses="",
        trailing_commas=b"",
        spaces_count=True,
        query='";;&" @verbatim',
        definitions="function_definition",
        variables="variable_assignment",
    ),
)
GRAMMARS = {grammar.name: grammar for grammar in _ROWS}
# What to try next: a header may be C that is no C++, and a script may have types.
FALLBACKS = {"cpp": "c", "javascript": "tsx"}
