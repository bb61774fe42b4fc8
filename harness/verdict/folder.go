package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"app/sigtest/harness/record"
	"app/sigtest/harness/result"
	"app/sigtest/harness/spec"
)

// flaw is one path that is not as it should be.
type flaw struct {
	text string
	// damaged says that it held something before the run, and now neither that nor the new.
	damaged bool
	name    string
}

func (j *judge) folderReference() reference {
	return j.reference(func(r *record.Record) record.Changes { return r.Folder.Left })
}

// undone lists what is not as an undisturbed run leaves it. Extra files do not
// count, nor do old ones that are still there unless the run claims to be done.
func (ref reference) undone(run record.Changes, claimsDone bool) (flaws []flaw) {
	all, random, made := ref.beside(run), ref.randomNames(), map[string][]record.Entry{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		d := all[name]
		ends := ref.ends(name, d.Was)
		switch {
		case strings.HasPrefix(name, record.InTempDir):
		case claimsDone && d.Was.There && d.Now.There && !slices.ContainsFunc(ends, isThere):
			flaws = append(flaws, flaw{text: contrast(name, d, ends[0])})
		case slices.ContainsFunc(ends, isMissing):
			if d.Now.There {
				made[random.shape(name, run)] = append(made[random.shape(name, run)], d.Now)
			}
		case !isDone(d, ends):
			flaws = append(flaws, flaw{contrast(name, d, ends[0]), d.Was.There && d.Now != d.Was, name})
		case claimsDone && varies(ends):
			if lack := shortfall(name, d.Now, ends); lack != "" {
				flaws = append(flaws, flaw{name + " " + lack, d.Was.There, name})
			}
		}
	}
	for _, shape := range slices.Sorted(maps.Keys(random.ends)) {
		ends := random.ends[shape]
		strict := claimsDone && random.eachRun(shape) == 1 // Several files of one shape need not be alike.
		whole := func(e record.Entry) bool {
			longEnough := hasOutline(e, ends) || sizeAgainst(e, ends) >= 0
			return longEnough && (!strict || shortfall(shape, e, ends) == "")
		}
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
		isNew := func(other record.Difference) bool {
			return other.Now.Digest == ends[0].Digest || varies(ends) && resembles(other.Now, ends)
		}
		replaced := ends[0].Size > 0 && (isDone(d, ends) || slices.ContainsFunc(slices.Collect(maps.Values(run)), isNew))
		if d.Was.Mode.IsRegular() && d.Was.Size > 0 && !kept[d.Was.Digest] && !replaced {
			flaws = append(flaws, flaw{contrast(name, d, ends[0]), true, name})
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
	return j.expect.Recovers != "" && ref.undone(r.Folder.Left, false) != nil || j.expect.LeftoversLine != 0 && ref.extra(r.Folder.Left, 1) != nil
}

func (j *judge) folderSeen() {
	if j.Folder != nil && j.Part.References == nil {
		for _, name := range slices.Sorted(maps.Keys(j.Folder.Left)) {
			if j.Folder.Left[name].Now.Unreadable {
				j.doubt(cmp.Or(j.expect.RecoversLine, j.expect.LeftoversLine), "", name+" cannot be read, and so not compared", "have the target leave it readable")
			}
		}
	}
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
	flaws := ref.undone(left, j.exitedWithZero())
	if flaws != nil && rerun != nil {
		left, message = rerun.Left, "a second run does not recover: "
		flaws = ref.undone(left, false)
	}
	if flaws != nil && j.expect.Recovers == spec.RecoversContent {
		flaws, message = ref.lost(left), "content is nowhere in the folder after a second run: "
	}
	if cleared := j.Folder.Cleared; flaws == nil || cleared != nil && ref.undone(cleared.Left, false) == nil {
		return
	}
	slices.SortStableFunc(flaws, func(a, b flaw) int { return cmp.Compare(rank(b.damaged), rank(a.damaged)) })
	f := result.Finding{Kind: result.File, Code: result.Unfinished, Line: j.expect.RecoversLine, Message: message + flaws[0].text + andMore(len(flaws))}
	extra := ref.extra(j.Folder.Left, 1)
	switch {
	case rerun == nil && j.expect.Recovers == spec.RecoversAll:
		f.Code = result.FalseSuccess
	case flaws[0].damaged:
		f.Code = ref.damage(flaws[0].name, j.Folder.Left)
	case extra != nil && ref.isLitter(extra[0], j.Folder.Left):
		f.Code, f.Message = result.LeftBehind, "it left "+extra[0]+", and "+f.Message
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

// damage says how the first run brought a file that is wrong after the second to that state.
func (ref reference) damage(name string, first record.Changes) result.Code {
	switch d, changed := first[name]; {
	case !changed || isDone(d, ref.ends(name, d.Was)):
		return result.DoneTwice
	case !d.Now.There:
		return result.Removed
	}
	return result.Damaged
}

// isLitter tells an extra file that may be removed from an input, under its own name or another.
func (ref reference) isLitter(name string, run record.Changes) bool {
	all := ref.beside(run)
	isInput := func(d record.Difference) bool {
		return d.Was.Size > 0 && d.Was.Digest == all[name].Now.Digest && d.Now != d.Was
	}
	return !all[name].Was.There && !slices.ContainsFunc(slices.Collect(maps.Values(all)), isInput)
}

// Obstacles names what a person would clear away, such as a stale lock, before giving a file's content up for lost.
func (f Forecast) Obstacles(r *record.Record) []string {
	j := &judge{Record: r, c: f.Case, expect: &f.Case.Expect}
	ref, left := j.folderReference(), r.Folder.Rerun.Left
	if j.expect.Recovers != spec.RecoversContent || ref.undone(left, false) == nil || ref.lost(left) == nil {
		return nil
	}
	return slices.DeleteFunc(ref.extra(left, 1), func(name string) bool { return !ref.isLitter(name, left) })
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
	ref := j.folderReference()
	extra := ref.extra(left, runs)
	if extra == nil {
		return
	}
	byFirstRun := func(name string) int { return rank(j.Folder.Left[name].Now.There) + rank(ref.isLitter(name, left)) }
	slices.SortStableFunc(extra, func(a, b string) int { return byFirstRun(b) - byFirstRun(a) })
	f := result.Finding{Kind: result.File, Code: result.Unfinished, Line: j.expect.LeftoversLine, Detail: describeRerun(j.Folder.Rerun),
		Message: "expected no leftovers, but " + extra[0] + andMore(len(extra)) + " stayed" + when}
	if slices.ContainsFunc(ref.undone(left, false), func(f flaw) bool { return f.damaged && !left[f.name].Now.There }) {
		f.Code = result.Removed // What stayed may be the only copy.
	} else if ref.isLitter(extra[0], left) {
		f.Code = result.LeftBehind
	}
	if len(extra) > 1 {
		f.Detail = strings.TrimSpace(listed("Left:", extra, func(name string) string { return name }) + "\n" + f.Detail)
	}
	j.add(f)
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
	code := result.LeftBehind
	for _, name := range slices.Sorted(maps.Keys(seen.Changes)) {
		d := seen.Changes[name]
		ends := ref.ends(name, d.Was)
		alike := random.ends[random.shape(name, seen.Changes)]
		if slices.Contains(ends, d.Now) || alike != nil && resembles(d.Now, alike) || alike == nil && varies(ends) && resembles(d.Now, ends) {
			continue
		}
		switch {
		case !d.Now.There:
			code = result.Removed
		case d.Was.There || alike != nil || slices.ContainsFunc(ends, isThere):
			code = result.Damaged
		}
		problems = append(problems, contrast(name, d, slices.Concat(alike, ends)[0]))
		if i := slices.IndexFunc(seen.Found, func(f record.File) bool { return f.Name == name }); i >= 0 {
			wrong = append(wrong, seen.Found[i])
		}
	}
	if problems != nil {
		j.add(result.Finding{Kind: result.File, Code: code, Line: path.Line, Detail: holdings(wrong),
			Message: "expected " + path.Shown(j.Runtime) + " to be old or new, but " + problems[0] + andMore(len(problems))})
	}
}
