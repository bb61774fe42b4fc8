package verdict

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"sigtest/harness/record"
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

// isLike reports whether an entry could be what an undisturbed run leaves. A file
// that differs between those, as one with a timestamp does, must only be there and about as long.
func isLike(now record.Entry, ends []record.Entry) bool {
	switch {
	case slices.Contains(ends, now):
		return true
	case !slices.ContainsFunc(ends, func(e record.Entry) bool { return e != ends[0] }):
		return false
	case slices.ContainsFunc(ends, isMissing):
		return true
	}
	return now.There && now.Mode.Type() == ends[0].Mode.Type() && aboutAsLong(now, ends)
}

func aboutAsLong(now record.Entry, ends []record.Entry) bool {
	const fewBytes = 32
	least, most := ends[0].Size, ends[0].Size
	for _, e := range ends {
		least, most = min(least, e.Size), max(most, e.Size)
	}
	return now.Size >= max(least-max(fewBytes, least/10, 2*(most-least)), min(least, 1))
}

// randomNames groups the new files that only some references have made, by the shape of their names.
type randomNames struct {
	fixed map[string]bool // the paths that every reference leaves
	ends  map[string][]record.Entry
	runs  int
}

func (ref reference) randomNames() randomNames {
	r := randomNames{fixed: map[string]bool{}, ends: map[string][]record.Entry{}, runs: len(ref)}
	for name, d := range ref.beside(nil) {
		r.fixed[name] = d.Was.There || !slices.ContainsFunc(ref.ends(name, d.Was), isMissing)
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

// shape puts a * in the place of each part of a path that a run has made up, and keeps its extension.
func (r randomNames) shape(name string, run record.Changes) string {
	if d, changed := run[name]; !changed || d.Was.There || r.fixed[name] {
		return name
	}
	extension := path.Ext(name)
	if len(extension) > len(".jsonl") || strings.Trim(extension, ".abcdefghijklmnopqrstuvwxyz") != "" {
		extension = ""
	}
	return path.Join(r.shape(path.Dir(name), run), "*"+extension)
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
	case d.Now.Digest == want.Digest && d.Now.Mode.Type() == want.Mode.Type():
		now, wanted = fmt.Sprintf("has mode %#o", d.Now.Mode.Perm()), fmt.Sprintf("mode %#o", want.Mode.Perm())
	case !d.Now.Mode.IsRegular():
		now = "is " + state(d.Now)
	case d.Now.Size == 0:
		now = "is empty"
	case d.Now.Size == want.Size:
		now = "has other content"
	}
	switch {
	case want == d.Was:
		wanted = "it alone"
	case d.Was.There && d.Now != d.Was:
		return fmt.Sprintf("%s %s (it had %s, and an undisturbed run leaves %s)", name, now, state(d.Was), wanted)
	}
	return fmt.Sprintf("%s %s (an undisturbed run leaves %s)", name, now, wanted)
}
