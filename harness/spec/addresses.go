package spec

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

const maxPort = 65535

// Port is a TCP port that a step names.
type Port struct {
	// Fixed is its number, or zero for a free port that the case is given.
	Fixed int
	// Own is then zero for $PORT, and else its place among the case's `ports`, from 1.
	Own  int
	Host string // empty for any

	name  string // of its variable
	shown string // set where the number came from the environment
}

// Number gives the port's number.
func (p Port) Number(rt Runtime) int {
	if p.Own > 0 {
		return rt.Ports[p.Own-1]
	}
	return cmp.Or(p.Fixed, rt.Port)
}

// Shown gives the port for reports.
func (p Port) Shown(rt Runtime) string { return cmp.Or(p.shown, p.Text().Shown(rt)) }

// Text gives the port as a spec writes it.
func (p Port) Text() Text {
	if p.Own > 0 {
		return part{variable: p.name, port: p.Own}.alone()
	}
	if p.Fixed == 0 {
		return PortVariable()
	}
	return Literal(strconv.Itoa(p.Fixed))
}

// PortValue reads a port.
var PortValue = refine(TextValue, func(d *decoder, n *yaml.Node, t Text) Port {
	number, _ := strconv.Atoi(strings.TrimSpace(t.value)) // Integer says what is wrong with any other text.
	if port, found := ownPort(t, number); found {
		return port
	}
	return Port{Fixed: Integer(1, maxPort).read(d, n), shown: clip(t.shown)}
}).describedAs(Integer(1, maxPort).schema)

// URL is where a step connects.
type URL struct {
	Text         Text
	Port         Port
	Local        bool // on this machine
	Scheme, Path string
}

// NewURL checks a URL or a bare path, which goes to the case's own port. Its error is a *Fault.
func NewURL(t Text, schemes []string) (URL, error) { return newURL(t, schemes, PortVariable()) }

func newURL(t Text, schemes []string, casePort Text) (URL, error) {
	if strings.HasPrefix(t.value, "/") {
		t = Join(unshown(Join(Literal("http://127.0.0.1:"), casePort)), t)
	}
	u, err := url.Parse(t.value)
	if err != nil || !slices.Contains(schemes, u.Scheme) || u.Hostname() == "" {
		return URL{}, Faultf("write a path such as /health, or SCHEME://HOST:PORT with one of: "+strings.Join(schemes, ", "),
			"%q is not a URL that this step can use", clip(t.shown))
	}
	digits := PortOf(u)
	number, err := strconv.Atoi(digits)
	if err != nil || number < 1 || number > maxPort {
		return URL{}, Faultf("write HOST:PORT, with a port from 1 to 65535", "%q has no usable port", clip(t.shown))
	}
	port := Port{Fixed: number, Host: u.Hostname()}
	if own, found := ownPort(t, number); found {
		port, port.Host = own, u.Hostname()
	} else if u.Port() != "" && !strings.Contains(t.shown, digits) {
		port.shown = "of " + t.shown
	}
	return URL{t, port, isLocal(u.Hostname()), u.Scheme, u.Path}, nil
}

// unshown makes a text that reports leave out.
func unshown(t Text) Text {
	var b builder
	for _, p := range t.pieces() {
		p.shown = ""
		b.addPart(p)
	}
	return b.text(t.Line)
}

// URLValue reads a URL with one of the schemes, or a bare path.
func URLValue(schemes []string) Value[URL] {
	return refine(TextValue, func(d *decoder, n *yaml.Node, t Text) URL {
		casePort, _ := d.variable(n, "PORT") // The case may have set it.
		u, err := newURL(t, schemes, casePort)
		d.report(n, err)
		return u
	})
}

// PortOf gives a URL's port as written, or else its scheme's.
func PortOf(u *url.URL) string {
	return cmp.Or(u.Port(), map[string]string{"http": "80", "h2c": "80", "ws": "80", "https": "443", "h2": "443", "wss": "443", "grpcs": "443"}[u.Scheme])
}

func isLocal(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}

// TokenValue reads an HTTP method or header name.
var TokenValue = refine(TextValue, func(d *decoder, n *yaml.Node, t Text) Text {
	if strings.ContainsFunc(t.value, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }) {
		d.fail(n, "use letters, digits and hyphens", "%q cannot be an HTTP method or header name", clip(t.shown))
	}
	return t
})

// HeadersValue reads the headers of a request.
var HeadersValue = mapOf("headers", TokenValue, refine(AnyTextValue, func(d *decoder, n *yaml.Node, t Text) Text {
	if strings.ContainsAny(t.value, "\r\n\x00") {
		d.fail(n, "keep it on one line", "a header's value cannot hold a line break or NUL")
	}
	return t
}))
