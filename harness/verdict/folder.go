package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigtest/harness/record"
	"sigtest/harness/result"
	"sigtest/harness/spec"
)

// flaw is one path that is not as it should be.
type flaw struct {
	text string
	// damaged says that it held something before the run, and now neither that nor the new.
	damaged bool
}

func (j *judge) folderReference() reference {
	return j.reference(func(r *record.Record) record.Changes { return r.Folder.Left })
}

// undone lists what is not as an undisturbed run leaves it. Extra files do not count.
func (ref reference) undone(run record.Changes) (flaws []flaw) {
	all, random, made := ref.beside(run), ref.randomNames(), map[string][]record.Entry{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		d := all[name]
		ends := ref.ends(name, d.Was)
		switch {
		case strings.HasPrefix(name, record.InTempDir):
		case slices.ContainsFunc(ends, isMissing):
			if d.Now.There {
				made[random.shape(name, run)] = append(made[random.shape(name, run)], d.Now)
			}
		case !isLike(d.Now, ends):
			flaws = append(flaws, flaw{contrast(name, d, ends[0]), d.Was.There && d.Now != d.Was})
		}
	}
	for _, shape := range slices.Sorted(maps.Keys(random.ends)) {
		ends := random.ends[shape]
		whole := func(e record.Entry) bool { return aboutAsLong(e, ends) }
		if len(ends) >= len(ref) && !strings.HasPrefix(shape, record.InTempDir) && !slices.ContainsFunc(made[shape], whole) {
			flaws = append(flaws, flaw{text: fmt.Sprintf("there is no whole new %s (an undisturbed run leaves %s)", shape, state(ends[0]))})
		}
	}
	return flaws
}

// extra lists what that many undisturbed runs would not leave, and nothing under a folder that it lists.
func (ref reference) extra(run record.Changes, runs int) (names []string) {
	all, random, seen := ref.beside(run), ref.randomNames(), map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		d := all[name]
		if !d.Now.There || slices.ContainsFunc(ref.ends(name, d.Was), isThere) {
			continue
		}
		shape := random.shape(name, run)
		seen[shape]++
		listed := slices.ContainsFunc(names, func(folder string) bool { return strings.HasPrefix(name, folder+"/") })
		if seen[shape] > runs*random.eachRun(shape) && !listed {
			names = append(names, name)
		}
	}
	return names
}

// lost lists the files whose old content is gone, with the new nowhere to be had.
func (ref reference) lost(run record.Changes) (flaws []flaw) {
	kept := map[[32]byte]bool{}
	for _, d := range run {
		kept[d.Now.Digest] = true
	}
	for _, name := range slices.Sorted(maps.Keys(run)) {
		d := run[name]
		ends := ref.ends(name, d.Was)
		replaced := slices.ContainsFunc(ends, isThere) && isLike(d.Now, ends) || ends[0].There && kept[ends[0].Digest]
		if d.Was.Mode.IsRegular() && d.Was.Size > 0 && !kept[d.Was.Digest] && !replaced {
			flaws = append(flaws, flaw{contrast(name, d, ends[0]), true})
		}
	}
	return flaws
}

func (j *judge) comparesFolder() bool {
	return j.Folder != nil && j.Folder.Unseen == "" && j.Part.References != nil
}

func (j *judge) exitedWithZero() bool {
	end := j.lastRun().End
	return end != nil && end.Shell() == 0
}

// NeedsRerun reports whether one more run of the target could change the verdict.
func (f Forecast) NeedsRerun(r *record.Record) bool {
	j := &judge{Record: r, c: f.Case, expect: &f.Case.Expect}
	if !j.comparesFolder() || j.exitedWithZero() {
		return false
	}
	ref := j.folderReference()
	return j.expect.Recovers != "" && ref.undone(r.Folder.Left) != nil || j.expect.LeftoversLine != 0 && ref.extra(r.Folder.Left, 1) != nil
}

func (j *judge) folderSeen() {
	if j.Folder != nil && j.Folder.Unseen != "" {
		j.doubt(cmp.Or(j.expect.RecoversLine, j.expect.LeftoversLine), "", "what the target left cannot be read: "+j.Folder.Unseen,
			"make its folders readable for sigtest's user")
	}
}

func (j *judge) recovers() {
	if !j.comparesFolder() || j.expect.Recovers == "" {
		return
	}
	ref, rerun := j.folderReference(), j.Folder.Rerun
	left, message := j.Folder.Left, "it exited with 0 and so claims to be done, but "
	flaws := ref.undone(left)
	if flaws != nil && rerun != nil {
		left, message = rerun.Left, "a second run does not recover: "
		flaws = ref.undone(left)
	}
	if flaws != nil && j.expect.Recovers == spec.RecoversContent {
		flaws, message = ref.lost(left), "content is lost for good: "
	}
	if flaws == nil {
		return
	}
	slices.SortStableFunc(flaws, func(a, b flaw) int { return cmp.Compare(rank(b.damaged), rank(a.damaged)) })
	f := result.Finding{Kind: result.File, Code: result.Unfinished, Line: j.expect.RecoversLine, Message: message + flaws[0].text + andMore(len(flaws))}
	extra := ref.extra(j.Folder.Left, 1)
	switch {
	case rerun == nil && j.expect.Recovers == spec.RecoversAll:
		f.Code = result.FalseSuccess
	case flaws[0].damaged:
		f.Code = result.Damaged
	case extra != nil:
		f.Code = result.LeftBehind
	}
	var details []string
	if len(flaws) > 1 {
		details = append(details, listed("Not as they should be:", flaws, func(f flaw) string { return f.text }))
	}
	if extra != nil {
		details = append(details, listed("The first run also left:", extra, func(name string) string { return name }))
	}
	f.Detail = strings.TrimSpace(strings.Join(append(details, describeRerun(rerun)), "\n"))
	j.add(f)
}

func rank(first bool) int {
	if first {
		return 1
	}
	return 0
}

func listed[T any](heading string, items []T, text func(T) string) string {
	const shown = 8
	for _, item := range items[:min(len(items), shown)] {
		heading += "\n  " + text(item)
	}
	if len(items) > shown {
		heading += fmt.Sprint("\n  and ", len(items)-shown, " more")
	}
	return heading
}

func describeRerun(r *record.Rerun) string {
	if r == nil {
		return ""
	}
	text := fmt.Sprint("The second run was still going after ", r.Limit)
	if r.End != nil {
		text = fmt.Sprint("The second run ended with ", r.End)
	}
	if r.Output == "" {
		return text + "."
	}
	return text + ", and printed:\n  " + strings.ReplaceAll(r.Output, "\n", "\n  ")
}

func (j *judge) leftovers() {
	if !j.comparesFolder() || j.expect.LeftoversLine == 0 {
		return
	}
	left, runs, when := j.Folder.Left, 1, ""
	if rerun := j.Folder.Rerun; rerun != nil {
		left, runs, when = rerun.Left, 2, " after a second run"
	}
	if extra := j.folderReference().extra(left, runs); extra != nil {
		j.add(result.Finding{Kind: result.File, Code: result.LeftBehind, Line: j.expect.LeftoversLine,
			Message: "expected no leftovers, but " + extra[0] + andMore(len(extra)) + " stayed" + when, Detail: describeRerun(j.Folder.Rerun)})
	}
}

// oldOrNew judges the entry of expect.files with this index.
func (j *judge) oldOrNew(index int) {
	path, seen := j.expect.Files[index].Key, j.Files[index]
	if j.Part.References == nil {
		if seen.Found == nil && len(seen.Changes) == 0 {
			j.doubt(path.Line, result.ProvedNothing, path.Shown(j.Runtime)+" is there neither before nor after an undisturbed run",
				"check the path, whose folder is "+j.c.FolderShown(j.Runtime)+", or write `absent`")
		}
		return
	}
	ref := j.reference(func(r *record.Record) record.Changes { return r.Files[index].Changes })
	random := ref.randomNames()
	var problems []string
	var wrong []record.File
	for _, name := range slices.Sorted(maps.Keys(seen.Changes)) {
		d := seen.Changes[name]
		ends := ref.ends(name, d.Was)
		alike := random.ends[random.shape(name, seen.Changes)]
		if alike != nil && aboutAsLong(d.Now, alike) || alike == nil && isLike(d.Now, ends) {
			continue
		}
		problems = append(problems, contrast(name, d, slices.Concat(alike, ends)[0]))
		if i := slices.IndexFunc(seen.Found, func(f record.File) bool { return f.Name == name }); i >= 0 {
			wrong = append(wrong, seen.Found[i])
		}
	}
	if problems != nil {
		j.add(result.Finding{Kind: result.File, Code: result.Damaged, Line: path.Line, Detail: holdings(wrong),
			Message: "expected " + path.Shown(j.Runtime) + " to be old or new, but " + problems[0] + andMore(len(problems))})
	}
}
