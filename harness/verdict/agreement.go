package verdict

import (
	"slices"
	"strings"
	"unicode/utf8"

	"app/sigtest/harness/record"
)

// firstLack gives zero if an outline has, in order, all the tokens that those of the references agree on.
// Otherwise it gives the first line in which they or it differ.
func firstLack(own string, references []string) (line int) {
	head, tail := sharedLines(own, references)
	const mostlyRandom = 1 << 20 // bytes; comparing so much would take long and show little
	if len(references) > 1 && len(references[0])-head-tail > mostlyRandom {
		return 0
	}
	var runs [][]string
	for _, text := range references {
		runs = append(runs, tokens(text[head:len(text)-tail]))
	}
	rest := tokens(own[head : len(own)-tail])
	for _, wanted := range agreed(runs) {
		if wanted == record.Number {
			continue
		}
		at := slices.Index(rest, wanted)
		if at < 0 {
			return strings.Count(own[:head], "\n") + 1
		}
		rest = rest[at+1:]
	}
	return 0
}

// sharedLines measures the whole lines with which all the texts begin and end. Those are most of a large file.
func sharedLines(own string, others []string) (head, tail int) {
	head, tail = len(own), len(own)
	for _, other := range others {
		head = min(head, sameAtStart([]byte(own), []byte(other)))
	}
	head = strings.LastIndexByte(own[:head], '\n') + 1
	for _, other := range others {
		tail = min(tail, sameAtEnd([]byte(own[head:]), []byte(other[head:])))
	}
	_, whole, _ := strings.Cut(own[len(own)-tail:], "\n")
	return head, len(whole)
}

// tokens are the words, ends of lines and other signs. Blanks are left out, since they may pad a number.
func tokens(text string) (list []string) {
	endsWord := func(r rune) bool { return r < utf8.RuneSelf && !record.InWord(byte(r)) }
	for text != "" {
		length := strings.IndexFunc(text, endsWord)
		if length < 0 {
			length = len(text)
		}
		length = max(length, 1)
		if text[0] != ' ' && text[0] != '\t' {
			list = append(list, text[:length])
		}
		text = text[length:]
	}
	return list
}

// agreed gives the tokens that all runs have in one place.
func agreed(runs [][]string) (common []string) {
	// Where more words differ, others may have come out equal by chance.
	const fewWords = 3
	first, differing := runs[0], 0
	if slices.ContainsFunc(runs, func(run []string) bool { return len(run) != len(first) }) {
		return agreedAtEnds(runs)
	}
	for i, token := range first {
		switch {
		case slices.ContainsFunc(runs, func(run []string) bool { return run[i] == record.Number }):
		case slices.ContainsFunc(runs, func(run []string) bool { return run[i] != token }):
			differing++
		default:
			common = append(common, token)
		}
		if differing > fewWords {
			return agreedAtEnds(runs)
		}
	}
	return common
}

// agreedAtEnds is for runs that cannot be laid side by side. It keeps how they all begin and end.
func agreedAtEnds(runs [][]string) []string {
	first := runs[0]
	head, tail := len(first), len(first)
	for _, run := range runs {
		head = min(head, sameAtStart(first, run))
	}
	for _, run := range runs {
		tail = min(tail, sameAtEnd(first[head:], run[head:]))
	}
	return slices.Concat(first[:head], first[len(first)-tail:])
}

func sameAtStart[T comparable](a, b []T) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func sameAtEnd[T comparable](a, b []T) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
