"""The kinds of syntax node, where the two grammars have several names for one thing."""

CLASSES = frozenset({"class", "class_declaration", "abstract_class_declaration"})
NAMESPACES = frozenset({"internal_module", "module"})
FUNCTION_VALUES = frozenset({"arrow_function", "function_expression", "generator_function"})
FUNCTION_DECLARATIONS = frozenset(
    {"function_declaration", "generator_function_declaration", "function_signature"}
)
METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
FUNCTIONS = FUNCTION_VALUES | FUNCTION_DECLARATIONS | METHODS
SIGNATURES = FUNCTIONS | {"function_type", "constructor_type", "call_signature", "construct_signature"}
FIELDS = frozenset({"public_field_definition", "field_definition", "property_signature"})
PARAMETERS = frozenset({"required_parameter", "optional_parameter"})
VARIABLES = frozenset({"lexical_declaration", "variable_declaration", "using_declaration"})
TYPE_DECLARATIONS = frozenset({"interface_declaration", "type_alias_declaration"})
NAMED_TYPES = CLASSES | NAMESPACES | TYPE_DECLARATIONS | {"enum_declaration"}
CALLS = frozenset({"call_expression", "new_expression"})
ELEMENTS = frozenset({"jsx_opening_element", "jsx_self_closing_element"})
SELECTIONS = frozenset({"member_expression", "nested_identifier", "nested_type_identifier"})
CASTS = frozenset({"as_expression", "satisfies_expression", "type_assertion"})
BRACKETS = frozenset({"parenthesized_expression", "non_null_expression", "jsx_expression"})
STRINGS = frozenset({"string", "template_string"})
SHORTHAND = "shorthand_property_identifier"
SHORTHAND_PATTERN = "shorthand_property_identifier_pattern"
NAMES = frozenset({"identifier", "type_identifier", "property_identifier", SHORTHAND, SHORTHAND_PATTERN})
LITERALS = STRINGS | {"true", "false", "number"}
