package reports

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"io"
	"regexp"
)

// IsJSON reports whether head is the start of sigtest's own JSON report. It goes
// by the keys, so that a report still counts after jq has laid it out.
func IsJSON(head []byte) bool {
	missing := map[string]bool{"version": true, "duration_ms": true, "summary": true, "cases": true}
	decoder := json.NewDecoder(bytes.NewReader(head))
	token, err := decoder.Token()
	if err != nil || token != json.Delim('{') {
		return false
	}
	for {
		token, err = decoder.Token()
		key, isKey := token.(string)
		if err != nil || !isKey {
			return false
		}
		delete(missing, key)
		// The last value is the list of cases, which may go on beyond head.
		if len(missing) == 0 {
			return true
		}
		var value json.RawMessage
		err = decoder.Decode(&value)
		if err != nil {
			return false
		}
	}
}

// IsHTML reports whether head is the start of sigtest's own page.
func IsHTML(head []byte) bool {
	beforeStyle, _, _ := bytes.Cut(head, []byte("<style>"))
	return bytes.HasPrefix(beforeStyle, []byte("<!DOCTYPE html>")) &&
		bytes.Contains(beforeStyle, []byte(`content="default-src 'none';`)) &&
		bytes.Contains(beforeStyle, []byte("<title>sigtest: "))
}

// IsJUnit reports whether head is the start of a JUnit report from any tool.
func IsJUnit(head []byte) bool {
	const blanks = " \t\r\n\ufeff"
	decoder := xml.NewDecoder(bytes.NewReader(head))
	// The root's name is ASCII, so it reads the same in Latin-1 and its like.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		switch token := token.(type) {
		case xml.StartElement:
			return token.Name.Local == "testsuites" || token.Name.Local == "testsuite"
		case xml.CharData:
			if len(bytes.Trim(token, blanks)) > 0 {
				return false
			}
		}
	}
}

// IsTAP reports whether head is the start of a TAP report from any tool. That
// begins with a version, with a plan, or with results that a plan follows.
func IsTAP(head []byte) bool {
	const (
		version = `TAP version \d+`
		plan    = `1\.\.\d+( +#.*)?`
		results = `(not )?ok\b(?s:.*)\n`
	)
	return regexp.MustCompile(`\A(` + version + `|(` + results + `)?` + plan + `)\r?(\n|\z)`).Match(head)
}
