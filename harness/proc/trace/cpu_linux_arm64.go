package trace

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_AARCH64

// rewind puts a thread back in front of its call, which it then makes anew.
func rewind(th *thread) {
	const instruction = 4
	var regs unix.PtraceRegs
	if registerSet(unix.PTRACE_GETREGSET, th.id, unix.NT_PRSTATUS, &regs) != nil {
		return
	}
	regs.Regs[0] = th.args[0] // A result has taken its place if the call was interrupted.
	regs.Pc -= instruction
	_ = registerSet(unix.PTRACE_SETREGSET, th.id, unix.NT_PRSTATUS, &regs)
	none := int32(-1)
	_ = registerSet(unix.PTRACE_SETREGSET, th.id, unix.NT_ARM_SYSTEM_CALL, &none)
}

func olderCall(*thread) shape { return shape{} }
