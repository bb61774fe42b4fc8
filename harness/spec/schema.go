package spec

// Schema is the part of JSON Schema, draft 7, that describes a spec.
type Schema struct {
	Dialect              string             `json:"$schema,omitempty"`
	Title                string             `json:"title,omitempty"`
	Description          string             `json:"description,omitempty"`
	Type                 any                `json:"type,omitempty"` // a name or a list of names
	Enum                 []string           `json:"enum,omitempty"`
	Pattern              string             `json:"pattern,omitempty"`
	MinLength            int                `json:"minLength,omitempty"`
	Minimum              *int               `json:"minimum,omitempty"`
	Maximum              *int               `json:"maximum,omitempty"`
	Properties           map[string]*Schema `json:"properties,omitempty"`
	PatternProperties    map[string]*Schema `json:"patternProperties,omitempty"`
	AdditionalProperties any                `json:"additionalProperties,omitempty"` // false or a schema
	Required             []string           `json:"required,omitempty"`
	Items                *Schema            `json:"items,omitempty"`
	MinItems             int                `json:"minItems,omitempty"`
	AnyOf                []*Schema          `json:"anyOf,omitempty"`
	OneOf                []*Schema          `json:"oneOf,omitempty"`
}

// JSONSchema describes a spec file.
func (g *Grammar) JSONSchema() *Schema {
	s := g.files.schema()
	s.Dialect, s.Title = "http://json-schema.org/draft-07/schema#", "sigtest spec"
	s.Required = []string{"cases"}
	s.PatternProperties = map[string]*Schema{"^" + extensionPrefix: {Description: "Not read; a place for YAML anchors."}}
	return s
}

func anyScalar() *Schema {
	return &Schema{Type: []string{"string", "number", "boolean", "null"}}
}

func someScalar() *Schema {
	return &Schema{Type: []string{"string", "number", "boolean"}, MinLength: 1}
}

func matching(pattern string) *Schema { return &Schema{Type: "string", Pattern: pattern} }

// orVariable allows any of the forms, or text with a variable in it.
func orVariable(forms ...*Schema) *Schema {
	return &Schema{AnyOf: append(forms, matching(`\$`))}
}

func between(least, most int) *Schema {
	return &Schema{Type: "integer", Minimum: &least, Maximum: &most}
}
