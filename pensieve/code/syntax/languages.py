"""The table of languages. `Language` explains its columns."""

from pensieve.code.syntax import c_text
from pensieve.code.syntax.language import Language
from pensieve.code.syntax.rewrites import common, javascript, python, rust, strings

_PYTHON = Language(
    "tree_sitter_python.language",
    ".py .pyi .pyw",
    functions="function_definition",
    types="class_definition type_alias_statement:left",
    variables="assignment:left augmented_assignment:left",
    wrappers="decorated_definition",
    replacing="assignment augmented_assignment function_definition class_definition",
    declarations="""parameters default_parameter typed_parameter typed_default_parameter assignment
        for_statement as_pattern_target named_expression""",
    has_block_scope=False,
    blocks="block",
    tuples="tuple tuple_pattern expression_list pattern_list subscript expression_statement",
    precedence=(
        "yield", "expression_list tuple", "named_expression", "lambda conditional_expression",
        "or", "and", "not_operator", "comparison_operator", "|", "^", "&", "<< >>", "+ -",
        "* / // % @", "unary_operator", "**", "await", "attribute subscript call",
    ),
    rewrites={
        "string concatenated_string": python.string,
        "integer float": common.number,
        "block": python.block,
        "class_definition": python.class_definition,
        "expression_list pattern_list tuple_pattern expression_statement": python.tuple_,
        "import_from_statement with_clause": common.without("(", ")"),
        "case_clause": python.case_clause,
        "with_item": python.with_item,
    },
    prepare=python.prepare,
)  # fmt: skip


def _javascript(grammar: str, suffixes: str, is_lenient: bool = False) -> Language:
    return Language(
        grammar,
        suffixes,
        functions="""function_declaration generator_function_declaration function_signature
            function_expression generator_function arrow_function method_definition
            method_signature abstract_method_signature class_static_block""",
        types="""class_declaration abstract_class_declaration class interface_declaration
            type_alias_declaration enum_declaration internal_module module""",
        variables="""variable_declarator assignment_expression:left pair:key enum_assignment
            field_definition:property public_field_definition property_signature""",
        wrappers="export_statement ambient_declaration lexical_declaration variable_declaration",
        attributes="decorator",
        numbered="property_identifier",
        replacing="variable_declarator assignment_expression pair function_declaration",
        declarations="""formal_parameters required_parameter optional_parameter arrow_function
            variable_declarator for_in_statement catch_clause""",
        literals="template_string template_literal_type regex_pattern",
        holes="template_substitution template_type",
        blocks="statement_block class_body interface_body object_type switch_case switch_default",
        precedence=(
            "sequence_expression",
            """arrow_function assignment_expression augmented_assignment_expression yield_expression
                ternary_expression function_type constructor_type conditional_type infer_type""",
            "??", "||", "&&", "| union_type", "^", "& intersection_type", "== != === !==",
            "< > <= >= in instanceof as_expression satisfies_expression", "<< >> >>>", "+ -",
            "* / %", "**",
            """unary_expression await_expression type_assertion index_type_query readonly_type
                type_query""",
            "update_expression",
            """member_expression subscript_expression call_expression new_expression
                non_null_expression array_type lookup_type""",
        ),
        rewrites={
            "string": javascript.string,
            "number": javascript.number,
            "regex_flags": javascript.regex_flags,
            "arrow_function": javascript.arrow_function,
            "new_expression": javascript.new_expression,
            "union_type intersection_type": common.without_leading_operator,
            "jsx_element": javascript.jsx_element,
            "jsx_attribute": javascript.jsx_attribute,
            """pair pair_pattern method_definition method_signature property_signature enum_body
                enum_assignment field_definition public_field_definition""": javascript.member,
        },
        is_lenient=is_lenient,
    )  # fmt: skip


_GO = Language(
    "tree_sitter_go.language",
    ".go",
    functions="function_declaration method_declaration method_elem func_literal",
    types="type_spec type_alias",
    variables="const_spec var_spec field_declaration",
    wrappers="const_declaration var_declaration var_spec_list type_declaration",
    numbered="const_spec",
    declarations="parameter_declaration short_var_declaration var_spec const_spec range_clause",
    literals="interpreted_string_literal raw_string_literal rune_literal",
    blocks="""statement_list field_declaration_list interface_type const_declaration
        var_spec_list type_declaration""",
    precedence=(
        "||", "&&", "== != < <= > >=", "+ - | ^", "* / % << >> & &^", "unary_expression",
        """selector_expression call_expression index_expression slice_expression
            type_assertion_expression""",
    ),
    rewrites={
        "int_literal float_literal imaginary_literal": common.number,
        "function_declaration method_declaration method_elem func_literal function_type": common.go_result,
        "binary_expression": common.go_comparison,
    },
)  # fmt: skip

_RUST = Language(
    "tree_sitter_rust.language",
    ".rs",
    functions="function_item function_signature_item closure_expression",
    types="""struct_item enum_item union_item trait_item type_item associated_type mod_item
        const_item static_item macro_definition enum_variant field_declaration""",
    scopes="impl_item:type",
    attributes="attribute_item",
    numbered="enum_variant",
    constants="const_item static_item enum_variant",
    declarations="parameter closure_parameters let_declaration for_expression",
    has_bare_members=True,
    names_in_text={"string_content": r"\{(\w+)"},
    literals="string_literal raw_string_literal char_literal",
    tuples="tuple_expression tuple_type tuple_pattern token_tree",
    rewrites={
        "match_arm closure_expression": rust.body,
        "expression_statement": rust.statement,
        "token_tree": rust.token_tree,
        "parenthesized_expression": rust.parenthesized,
        "or_pattern": common.without_leading_operator,
        "empty_statement": common.nothing,
        "macro_definition": common.without(";"),
        "use_list": rust.use_list,
        "block declaration_list": rust.sorted_imports,
    },
)

_JAVA = Language(
    "tree_sitter_java.language",
    ".java",
    functions="""method_declaration constructor_declaration compact_constructor_declaration
        annotation_type_element_declaration lambda_expression static_initializer""",
    types="""class_declaration interface_declaration enum_declaration record_declaration
        annotation_type_declaration enum_constant""",
    variables="variable_declarator formal_parameter",
    wrappers="field_declaration constant_declaration",
    constants="enum_constant",
    declarations="formal_parameter variable_declarator enhanced_for_statement lambda_expression",
    has_bare_members=True,
    literals="character_literal",
    rewrites={
        "string_literal": strings.text_block,
        "binary_expression": strings.string_sum,
        "modifiers": common.sorted_keywords,
    },
)

_C_SHARP = Language(
    "tree_sitter_c_sharp.language",
    ".cs",
    functions="""method_declaration constructor_declaration destructor_declaration
        local_function_statement property_declaration event_declaration delegate_declaration
        operator_declaration conversion_operator_declaration indexer_declaration
        lambda_expression""",
    types="""class_declaration struct_declaration interface_declaration enum_declaration
        record_declaration enum_member_declaration""",
    variables="variable_declarator parameter",
    scopes="namespace_declaration file_scoped_namespace_declaration",
    wrappers="variable_declaration field_declaration event_field_declaration",
    numbered="enum_member_declaration",
    constants="enum_member_declaration property_declaration",
    declarations="parameter variable_declarator foreach_statement",
    has_bare_members=True,
    literals="verbatim_string_literal character_literal interpolated_string_expression",
    rewrites={
        "string_literal raw_string_literal": strings.text_block,
        "binary_expression": strings.string_sum,
    },
    skips_else=True,
)


def _c(grammar: str, suffixes: str) -> Language:
    return Language(
        grammar,
        suffixes,
        functions="function_definition:declarator lambda_expression",
        types="""struct_specifier union_specifier enum_specifier class_specifier enumerator
            type_definition:declarator alias_declaration concept_definition preproc_def
            preproc_function_def field_declaration:declarator""",
        variables="declaration:declarator",
        scopes="namespace_definition",
        wrappers="template_declaration",
        numbered="enumerator",
        replacing="preproc_def",
        constants="preproc_def enumerator field_declaration",
        declarations="parameter_declaration optional_parameter_declaration declaration",
        has_bare_members=True,
        names_in_text={"preproc_arg": r"\w+"},
        literals="raw_string_literal char_literal",
        rewrites={
            "string_literal concatenated_string preproc_arg": c_text.code_with_strings,
            "preproc_def": c_text.object_macro,
        },
        prepare=c_text.prepare,
        is_lenient=True,
    )


_RUBY = Language(
    "tree_sitter_ruby.language",
    ".rb .rake .gemspec",
    functions="method singleton_method lambda",
    types="class module alias",
    variables="assignment:left operator_assignment:left call:arguments",
    replacing="assignment operator_assignment method",
    declarations="""method_parameters block_parameters optional_parameter keyword_parameter
        assignment""",
    has_block_scope=False,
    has_bare_members=True,
    literals="regex subshell bare_string bare_symbol delimited_symbol character",
    holes="interpolation",
    blocks="body_statement block_body then else do begin ensure parenthesized_statements",
    tuples="left_assignment_list",
    rewrites={
        "string": strings.ruby_string,
        "heredoc_body": strings.heredoc,
        "argument_list method_parameters": common.parenthesized,
        "do_block": common.braced,
        "then": common.without("then"),
    },
)

_SHELL = Language(
    "tree_sitter_bash.language",
    ".sh .bash",
    functions="function_definition",
    variables="variable_assignment",
    wrappers="declaration_command",
    replacing="variable_assignment function_definition",
    declarations="declaration_command",
    has_block_scope=False,
    literals="""word concatenation string raw_string ansi_c_string translated_string expansion
        simple_expansion variable_assignment regex extglob_pattern number""",
    holes="command_substitution process_substitution arithmetic_expansion array",
    blocks="""compound_statement do_group if_statement elif_clause else_clause while_statement
        case_item subshell command_substitution process_substitution""",
    rewrites={
        "function_definition": common.without("function", "(", ")"),
        "case_item": common.without("(", ";;"),
        "command_substitution": common.dollar_parenthesized,
        "heredoc_body": strings.heredoc,
    },
    prepare=common.shell_with_semicolons,
    is_lenient=True,
)

_LANGUAGES = (
    _PYTHON,
    _javascript("tree_sitter_javascript.language", ".js .jsx .mjs .cjs"),
    _javascript("tree_sitter_typescript.language_typescript", ".ts .mts .cts", is_lenient=True),
    _javascript("tree_sitter_typescript.language_tsx", ".tsx", is_lenient=True),
    _GO,
    _RUST,
    _JAVA,
    _C_SHARP,
    _c("tree_sitter_c.language", ".c"),
    _c("tree_sitter_cpp.language", ".h .cc .cpp .cxx .hh .hpp .hxx"),
    _RUBY,
    _SHELL,
)
SUFFIXES = [suffix for language in _LANGUAGES for suffix in language.suffixes]


def language_of(suffix: str) -> Language | None:
    return next((language for language in _LANGUAGES if suffix in language.suffixes), None)
