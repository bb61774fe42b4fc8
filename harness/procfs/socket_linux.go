package procfs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The structures of sock_diag(7), which answers in microseconds where
// /proc/net/tcp takes milliseconds.
type (
	socketID struct {
		LocalPort, RemotePort [2]byte
		Local, Remote         [16]byte
		Interface             uint32
		Cookie                [2]uint32
	}
	diagRequest struct {
		Header                          unix.NlMsghdr
		Family, Protocol, Extensions, _ uint8
		States                          uint32
		ID                              socketID
	}
	diagAnswer struct {
		Family, State, _, _    uint8
		ID                     socketID
		_, Unread, _, _, Inode uint32
	}
)

const diagInfo = 2 // the attribute that holds a struct tcp_info

// Listeners lists the listening sockets. Asking disturbs no server.
func Listeners() ([]Socket, error) { return dump(1 << unix.BPF_TCP_LISTEN) }

// Sockets lists the listening sockets and the open connections.
func Sockets() ([]Socket, error) {
	return dump(1<<unix.BPF_TCP_LISTEN | 1<<unix.BPF_TCP_ESTABLISHED)
}

// Listening reports whether something listens on the port.
func Listening(port int) (bool, error) {
	list, err := Listeners()
	return slices.ContainsFunc(list, func(s Socket) bool { return s.Serves(netip.Addr{}, port) }), err
}

func dump(states uint32) ([]Socket, error) {
	v4, err := query(diagRequest{Family: unix.AF_INET, States: states}, unix.NLM_F_DUMP)
	v6, _ := query(diagRequest{Family: unix.AF_INET6, States: states}, unix.NLM_F_DUMP) // IPv6 may be off
	if err != nil {
		return nil, fmt.Errorf("the kernel does not list its sockets (sock_diag: %w); ports and traffic need a kernel that does", err)
	}
	return append(v4, v6...), nil
}

// Consumed reports whether the server has accepted a connection and read at
// least the given number of bytes from it.
func Consumed(client, server netip.AddrPort, count uint64) bool {
	s := serverEnd(client, server)
	return s.inode != 0 && s.received >= count+uint64(s.unread)
}

// Unread reports whether bytes wait at the server's end of a connection.
func Unread(client, server netip.AddrPort) bool { return serverEnd(client, server).unread > 0 }

// serverEnd gives the zero Socket if the kernel has none.
func serverEnd(client, server netip.AddrPort) Socket {
	req := diagRequest{Family: unix.AF_INET6, States: ^uint32(0), Extensions: 1 << (diagInfo - 1)}
	if server.Addr().Unmap().Is4() {
		req.Family = unix.AF_INET
	}
	req.ID.Cookie = [2]uint32{^uint32(0), ^uint32(0)}
	binary.BigEndian.PutUint16(req.ID.LocalPort[:], server.Port())
	binary.BigEndian.PutUint16(req.ID.RemotePort[:], client.Port())
	copy(req.ID.Local[:], server.Addr().Unmap().AsSlice())
	copy(req.ID.Remote[:], client.Addr().Unmap().AsSlice())
	if found, _ := query(req, 0); len(found) == 1 && !found[0].Listening {
		return found[0]
	}
	return Socket{}
}

func query(req diagRequest, flags uint16) (list []Socket, err error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(fd) }()
	req.Protocol = unix.IPPROTO_TCP
	req.Header = unix.NlMsghdr{Len: uint32(unsafe.Sizeof(req)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | flags}
	message, _ := binary.Append(nil, binary.NativeEndian, &req) // Its size is fixed.
	if _, err := unix.Write(fd, message); err != nil {
		return nil, err
	}
	for buf := make([]byte, 8<<10); ; {
		n, err := unix.Read(fd, buf)
		if errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return nil, err
		}
		messages, err := syscall.ParseNetlinkMessage(buf[:n])
		if err != nil {
			return nil, err
		}
		for _, m := range messages {
			if m.Header.Type == unix.NLMSG_DONE || m.Header.Type == unix.NLMSG_ERROR {
				if code := int32(binary.NativeEndian.Uint32(m.Data)); code < 0 {
					return nil, syscall.Errno(-code)
				}
				return list, nil
			}
			list = append(list, parseSocket(m.Data))
		}
		if flags == 0 {
			return list, nil
		}
	}
}

func parseSocket(data []byte) Socket {
	var a diagAnswer
	size, _ := binary.Decode(data, binary.NativeEndian, &a)
	endpoint := func(ip [16]byte, port [2]byte) netip.AddrPort {
		address := netip.AddrFrom16(ip).Unmap()
		if a.Family == unix.AF_INET {
			address = netip.AddrFrom4([4]byte(ip[:]))
		}
		return netip.AddrPortFrom(address, binary.BigEndian.Uint16(port[:]))
	}
	s := Socket{Local: endpoint(a.ID.Local, a.ID.LocalPort), Remote: endpoint(a.ID.Remote, a.ID.RemotePort),
		Listening: a.State == unix.BPF_TCP_LISTEN, inode: uint64(a.Inode), unread: a.Unread}
	const received = unix.SizeofRtAttr + int(unsafe.Offsetof(unix.TCPInfo{}.Bytes_received))
	for attrs := data[size:]; len(attrs) >= received+8; {
		if binary.NativeEndian.Uint16(attrs[2:]) == diagInfo {
			s.received = binary.NativeEndian.Uint64(attrs[received:])
			break
		}
		length := max(int(binary.NativeEndian.Uint16(attrs)), unix.SizeofRtAttr)
		attrs = attrs[min((length+3)&^3, len(attrs)):]
	}
	return s
}
