package platform

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

func (r *reader) readPodEnv(object, pod, container node) {
	for _, from := range container.get("envFrom").items() {
		r.readEnvFrom(from)
	}
	for _, variable := range container.get("env").items() {
		name, from := variable.get("name").text(), variable.get("valueFrom")
		secret, configMap := from.get("secretKeyRef"), from.get("configMapKeyRef")
		configured := node{r: r}
		if configMap.exists() {
			configured = r.findObject("ConfigMap", configMap.get("name").text()).get("data").entry(configMap.get("key").text())
		}
		switch {
		case name == "" || strings.Contains(name, "="):
			variable.fail("give it a name with no =", "a variable has no usable name")
		case !from.exists():
			r.setenv(name, r.expand(variable.get("value").text()))
		case from.get("fieldRef").exists():
			r.setenv(name, fieldOf(object, pod, from.get("fieldRef", "fieldPath").text()))
		case configured.exists():
			r.setenv(name, configured.text())
		case secret.get("optional").truth() || configMap.get("optional").truth():
		case secret.exists():
			r.require(variable.Place, name, "a secret")
		case configMap.exists():
			r.require(variable.Place, name, "a ConfigMap that is not in the file")
		default:
			r.require(variable.Place, name, "a source that sigtest does not read, such as resourceFieldRef")
		}
	}
}

func (r *reader) readEnvFrom(from node) {
	prefix, kind, source := from.get("prefix").text(), "ConfigMap", from.get("configMapRef")
	if !source.exists() {
		kind, source = "Secret", from.get("secretRef")
	}
	name := source.get("name").text()
	object := r.findObject(kind, name)
	if !object.exists() && !source.get("optional").truth() {
		r.requireSome(from.Place, "the "+kind+" "+name+", which is not in the file")
	}
	for _, entry := range slices.Concat(object.get("data").entries(), object.get("stringData").entries()) {
		if kind == "Secret" {
			r.require(from.Place, prefix+entry.key, "a secret")
		} else {
			r.setenv(prefix+entry.key, entry.text())
		}
	}
}

var metadataEntry = regexp.MustCompile(`^metadata\.(labels|annotations)\['(.*)'\]$`)

// fieldOf answers as if this machine were the pod and its node.
func fieldOf(object, pod node, path string) string {
	if found := metadataEntry.FindStringSubmatch(path); found != nil {
		return cmp.Or(object.get("spec", "template", "metadata", found[1]).entry(found[2]).text(), object.get("metadata", found[1]).entry(found[2]).text())
	}
	switch path {
	case "metadata.name", "metadata.uid":
		return object.get("metadata", "name").text() + "-0"
	case "metadata.namespace":
		return cmp.Or(object.get("metadata", "namespace").text(), "default")
	case "spec.serviceAccountName":
		return cmp.Or(pod.get("serviceAccountName").text(), "default")
	case "spec.nodeName":
		return "localhost"
	}
	return "127.0.0.1" // The other fields are all addresses.
}

var podVariable = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand replaces $(NAME), and leaves one that is not set as it is.
func (r *reader) expand(text string) string {
	return podVariable.ReplaceAllStringFunc(text, func(found string) string {
		if found == "$$" {
			return "$"
		}
		if value, set := r.getenv(found[2 : len(found)-1]); set {
			return value
		}
		return found
	})
}

// expandAll gives nil for an empty list, which Kubernetes takes as absent.
func (r *reader) expandAll(list node) (words []string) {
	for _, word := range list.texts() {
		words = append(words, r.expand(word))
	}
	return words
}
