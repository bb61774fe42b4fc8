package verdict

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"app/sigtest/harness/record"
)

// reference is what undisturbed runs changed, with one entry for each run.
type reference []record.Changes

func (j *judge) reference(of func(*record.Record) record.Changes) (ref reference) {
	for _, r := range j.Part.References {
		ref = append(ref, of(r))
	}
	return ref
}

// beside gives a run's difference for every name that it or a reference has changed.
func (ref reference) beside(run record.Changes) record.Changes {
	all := record.Changes{}
	for _, changes := range ref {
		for name, d := range changes {
			all[name] = record.Difference{Was: d.Was, Now: d.Was}
		}
	}
	maps.Copy(all, run)
	return all
}

// ends gives what each reference left at a name.
func (ref reference) ends(name string, was record.Entry) (ends []record.Entry) {
	for _, changes := range ref {
		if d, changed := changes[name]; changed {
			ends = append(ends, d.Now)
		} else {
			ends = append(ends, was)
		}
	}
	return ends
}

func isThere(e record.Entry) bool { return e.There }

func isMissing(e record.Entry) bool { return !e.There }

// varies reports whether undisturbed runs leave a file in different states, as with a timestamp.
func varies(ends []record.Entry) bool {
	return slices.ContainsFunc(ends, func(e record.Entry) bool { return e != ends[0] })
}

// isDone reports whether a path could be as an undisturbed run leaves it. One that
// varies need only be new and not cut short, since two runs add to a log.
func isDone(d record.Difference, ends []record.Entry) bool {
	switch {
	case slices.Contains(ends, d.Now):
		return true
	case !varies(ends) || d.Now == d.Was:
		return false
	case slices.ContainsFunc(ends, isMissing):
		return true
	}
	return d.Now.There && d.Now.Mode.Type() == ends[0].Mode.Type() && (hasOutline(d.Now, ends) || sizeAgainst(d.Now, ends) >= 0)
}

// resembles is for a file that varies. Where only its numbers do, all else must be the same.
func resembles(now record.Entry, ends []record.Entry) bool {
	if !slices.ContainsFunc(ends, func(e record.Entry) bool { return e.Outline != ends[0].Outline }) {
		return hasOutline(now, ends)
	}
	return now.There && sizeAgainst(now, ends) == 0
}

// hasOutline also looks at the size, since a long word that is cut short has the same outline.
func hasOutline(now record.Entry, ends []record.Entry) bool {
	const fewDigits = 8
	least, most := sizes(ends)
	return now.There && now.Size >= least-max(min(fewDigits, least/2), 2*(most-least)) && sharesOutline(now, ends)
}

func sharesOutline(now record.Entry, ends []record.Entry) bool {
	return slices.ContainsFunc(ends, func(e record.Entry) bool { return e.There && e.Outline == now.Outline })
}

func sizes(ends []record.Entry) (least, most int64) {
	least, most = ends[0].Size, ends[0].Size
	for _, e := range ends {
		least, most = min(least, e.Size), max(most, e.Size)
	}
	return least, most
}

// sizeAgainst gives -1, 0 or 1 for a file that is shorter than the references, about as long, or longer.
func sizeAgainst(now record.Entry, ends []record.Entry) int {
	const fewBytes = 32
	least, most := sizes(ends)
	switch slack := max(min(fewBytes, least/10), 2*(most-least)); {
	case now.Size < max(least-slack, min(least, 1)):
		return -1
	case now.Size > most+slack:
		return 1
	}
	return 0
}

// randomNames groups the new files that only some references have made, by the shape of their names.
type randomNames struct {
	fixed map[string]bool // the paths that every reference leaves
	ends  map[string][]record.Entry
	// stems counts the references that have such a name with each start.
	stems map[string]int
	runs  int
}

func (ref reference) randomNames() randomNames {
	r := randomNames{fixed: map[string]bool{}, ends: map[string][]record.Entry{}, stems: map[string]int{}, runs: len(ref)}
	for name, d := range ref.beside(nil) {
		r.fixed[name] = d.Was.There || !slices.ContainsFunc(ref.ends(name, d.Was), isMissing)
	}
	for _, changes := range ref {
		own := map[string]bool{}
		for name := range changes {
			own[stem.FindString(path.Base(name))] = own[stem.FindString(path.Base(name))] || !r.fixed[name]
		}
		for start, has := range own {
			if has {
				r.stems[start]++
			}
		}
	}
	for _, changes := range ref {
		for name, d := range changes {
			if !r.fixed[name] {
				shape := r.shape(name, changes)
				r.ends[shape] = append(r.ends[shape], d.Now)
			}
		}
	}
	return r
}

// stem is the word with which a made-up name may begin, as in log.1234.
var stem = regexp.MustCompile(`^\.?[A-Za-z]+[._-]`)

// shape puts a * in the place of each part of a path that a run has made up, and keeps its stem and extension.
func (r randomNames) shape(name string, run record.Changes) string {
	if d, changed := run[name]; !changed || d.Was.There || r.fixed[name] {
		return name
	}
	extension := path.Ext(name)
	if len(extension) > len(".jsonl") || strings.Trim(extension, ".abcdefghijklmnopqrstuvwxyz") != "" {
		extension = ""
	}
	start := stem.FindString(path.Base(name))
	if r.stems[start] < r.runs {
		start = ""
	}
	return path.Join(r.shape(path.Dir(name), run), start+"*"+extension)
}

// eachRun is how many files of a shape one undisturbed run makes.
func (r randomNames) eachRun(shape string) int { return (len(r.ends[shape]) + r.runs - 1) / r.runs }

// state says what a path holds.
func state(e record.Entry) string {
	switch {
	case !e.There:
		return "no such file"
	case e.Mode.IsDir():
		return "a folder"
	case e.Mode&fs.ModeSymlink != 0:
		return "a link"
	case e.Size == 1:
		return "1 byte"
	}
	return fmt.Sprint(e.Size, " bytes")
}

// contrast says what was left at a name, and what should have been.
func contrast(name string, d record.Difference, want record.Entry) string {
	now, wanted := "has "+state(d.Now), state(want)
	switch {
	case !d.Now.There:
		now = "is missing"
	case d.Now == d.Was:
		now = "is as before"
	case d.Now.Digest == want.Digest && d.Now.Mode.Type() == want.Mode.Type() && d.Now.Mode != want.Mode:
		now, wanted = fmt.Sprintf("has mode %#o", d.Now.Mode.Perm()), fmt.Sprintf("mode %#o", want.Mode.Perm())
	case !d.Now.Mode.IsRegular():
		now = "is " + state(d.Now)
	case d.Now.Size == 0:
		now = "is empty"
	case d.Now.Size == want.Size || d.Now.Size == d.Was.Size:
		now = "has other content"
	}
	switch {
	case want == d.Was && want.There:
		wanted = "it alone"
	case d.Was.There && d.Now != d.Was:
		return fmt.Sprintf("%s %s (it had %s, and an undisturbed run leaves %s)", name, now, state(d.Was), wanted)
	}
	return fmt.Sprintf("%s %s (an undisturbed run leaves %s)", name, now, wanted)
}

// Varying lists the files that undisturbed runs leave with different content.
func Varying(references []*record.Record) []string {
	var ref reference
	for _, r := range references {
		all := record.Changes{}
		if r.Folder != nil {
			maps.Copy(all, r.Folder.Left)
		}
		for _, files := range r.Files {
			maps.Copy(all, files.Changes)
		}
		ref = append(ref, all)
	}
	all := ref.beside(nil)
	maps.DeleteFunc(all, func(name string, d record.Difference) bool {
		ends := ref.ends(name, d.Was)
		return !varies(ends) || slices.ContainsFunc(ends, isMissing) || strings.HasPrefix(name, record.InTempDir)
	})
	return slices.Sorted(maps.Keys(all))
}
