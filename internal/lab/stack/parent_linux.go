package stack

import "syscall"

// tiedToParent makes a server die with us, even when we are killed. In a process group of its own,
// it does not get the terminal's Ctrl-C, which leaves the order of stopping to us.
func tiedToParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
