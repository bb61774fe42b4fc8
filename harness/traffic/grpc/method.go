package grpc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"sigtest/harness/record"
	"sigtest/harness/traffic"
)

// method turns JSON into a method's messages and back. All the connections of a call share one.
type method struct {
	mu       sync.Mutex
	request  []byte
	response protoreflect.MessageDescriptor
	types    *dynamicpb.Types
}

func notSent(why, fix string) error {
	return traffic.Mistake{Fault: record.Fault("not sent (" + why + ")"), Fix: fix}
}

// prepare looks the method up on the first connection that gets that far. The empty message needs no description.
func (m *method) prepare(c *client) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.response != nil || c.call.Body+c.call.Contains == "" {
		return nil
	}
	service, name := path.Split(c.call.URL.Path)
	service = strings.Trim(service, "/")
	set, err := c.describe(service)
	if err != nil {
		return err
	}
	files, err := protodesc.NewFiles(set)
	if err != nil {
		return notSent("its description is not whole: "+protoText(err), "give `protoset` a file from protoc --include_imports --descriptor_set_out")
	}
	found, _ := files.FindDescriptorByName(protoreflect.FullName(service))
	described, isService := found.(protoreflect.ServiceDescriptor)
	if !isService {
		return unknownService(service)
	}
	chosen := described.Methods().ByName(protoreflect.Name(name))
	if chosen == nil {
		return notSent(service+" has no method "+name, "write one of: "+names(described.Methods()))
	}
	m.types = dynamicpb.NewTypes(files)
	request := dynamicpb.NewMessage(chosen.Input())
	if err := (protojson.UnmarshalOptions{Resolver: m.types}).Unmarshal([]byte(cmp.Or(c.call.Body, "{}")), request); err != nil {
		return notSent("the body is no "+string(chosen.Input().Name())+": "+protoText(err), "write a JSON object, whose fields may be: "+names(chosen.Input().Fields()))
	}
	m.request, err = proto.Marshal(request)
	m.response = chosen.Output()
	return err
}

func unknownService(name string) error {
	return notSent("there is no service "+name, "write its whole name, as in /package.Service/Method")
}

func (c *client) describe(service string) (*descriptorpb.FileDescriptorSet, error) {
	if c.call.Protoset == "" {
		return c.reflect(service)
	}
	set := &descriptorpb.FileDescriptorSet{}
	data, err := os.ReadFile(c.call.Protoset)
	if err != nil || proto.Unmarshal(data, set) != nil {
		return nil, notSent("`protoset` is missing, or is no FileDescriptorSet", "make it with protoc --include_imports --descriptor_set_out; its path is relative to dir")
	}
	return set, nil
}

// protoText drops the library's prefix, whose blank varies on purpose.
func protoText(err error) string {
	return strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:"))
}

func names[D protoreflect.Descriptor](list interface {
	Len() int
	Get(int) D
}) string {
	var all []string
	for i := range list.Len() {
		all = append(all, string(list.Get(i).Name()))
	}
	return strings.Join(all, ", ")
}

// asJSON gives a message without blanks and then with them, since a spec may spell it either way.
func (m *method) asJSON(message []byte) []byte {
	decoded := dynamicpb.NewMessage(m.response)
	if proto.Unmarshal(message, decoded) != nil {
		return nil
	}
	text, _ := protojson.MarshalOptions{Resolver: m.types}.Marshal(decoded) // What cannot be shown holds no text.
	var both bytes.Buffer
	_ = json.Compact(&both, text)
	_ = json.Indent(&both, bytes.Clone(both.Bytes()), "", "")
	return []byte(oneLine.Replace(both.String()))
}

var oneLine = strings.NewReplacer(",\n", ", ", "\n", "")
