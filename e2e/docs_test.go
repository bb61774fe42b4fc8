package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"
)

func output(t *testing.T, args ...string) []byte {
	t.Helper()
	out, err := exec.Command(binary, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("sigtest %v: %v\n%s", args, err, out)
	}
	return out
}

func readText(t *testing.T, paths ...string) string {
	t.Helper()
	var all []byte
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, text...)
	}
	return string(all)
}

func pages() []string {
	list, _ := filepath.Glob("../docs/*.md")
	return append(list, "../README.md")
}

// schemaValidator returns the schema that the binary prints, and a check against it.
func schemaValidator(t *testing.T) (document any, validate func(spec string) error) {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(output(t, "schema")))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("spec.json", document); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("spec.json")
	if err != nil {
		t.Fatal(err)
	}
	return document, func(spec string) error {
		var value any
		if err := yaml.Unmarshal([]byte(spec), &value); err != nil {
			return err
		}
		return schema.Validate(value)
	}
}

func TestEverySpecInTheDocsLoadsAndFitsTheSchema(t *testing.T) {
	_, validate := schemaValidator(t)
	found := 0
	for _, page := range pages() {
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readText(t, page), -1) {
			if regexp.MustCompile(`(?m)^(cases|defaults|steps|expect):`).MatchString(block[1]) {
				found++
				output(t, "list", writeSpec(t, block[1]))
				if err := validate(block[1]); err != nil {
					t.Errorf("%s: %v", page, err)
				}
			}
		}
	}
	if found < 5 {
		t.Errorf("found only %d specs", found)
	}
}

func TestTheSchemaAgreesWithTheParser(t *testing.T) {
	_, validate := schemaValidator(t)
	for _, root := range []string{"../specs", "testdata/verdicts", "testdata/faults", "testdata/check", "testdata/calls", "testdata/terminal"} {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if filepath.Ext(path) == ".yaml" {
				if err := validate(readText(t, path)); err != nil {
					t.Errorf("%s: %v", path, err)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, keys := range []string{
		"bogus: 1", "timeout: 5", "tty: maybe", "steps: []", "steps: [{wait: a, type: b}]", "steps: [wait: {blocked: nap}]",
		"steps: [wait: a, signal: TREM]", "expect: {exit: 256}", "expect: {output: [audit: done]}", "sweep: 0",
	} {
		spec := "cases: [{name: a, run: x, " + keys + "}]"
		if validate(spec) == nil || exec.Command(binary, "list", writeSpec(t, spec)).Run() == nil {
			t.Errorf("the schema or the parser takes %s", keys)
		}
	}
}

func TestTheDocsNameEveryKeyAndFlag(t *testing.T) {
	document, _ := schemaValidator(t)
	docs := readText(t, pages()...)
	quoted := strings.Join(regexp.MustCompile("`[^`\n]+`").FindAllString(docs, -1), " ")
	words := regexp.MustCompile(`[\w-]+`).FindAllString(quoted, -1)
	var walk func(node any)
	walk = func(node any) {
		object, _ := node.(map[string]any)
		properties, _ := object["properties"].(map[string]any)
		for name, property := range properties {
			if name != "<<" && !slices.Contains(words, name) || property.(map[string]any)["description"] == nil {
				t.Errorf("the key %s lacks docs or a description", name)
			}
		}
		choices, _ := object["enum"].([]any)
		for _, choice := range choices {
			if name := choice.(string); regexp.MustCompile(`^[a-z-]+$`).MatchString(name) && !slices.Contains(words, name) {
				t.Errorf("the value %s lacks docs", name)
			}
		}
		for _, child := range object {
			walk(child)
		}
		list, _ := node.([]any)
		for _, child := range list {
			walk(child)
		}
	}
	walk(document)
	for _, command := range []string{"run", "check", "list"} {
		for _, flag := range regexp.MustCompile(`(?m)^ +(--[\w-]+)`).FindAllSubmatch(output(t, command, "--help"), -1) {
			if !slices.Contains(words, string(flag[1])) {
				t.Errorf("%s %s lacks docs", command, flag[1])
			}
		}
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	for _, page := range pages() {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(readText(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
