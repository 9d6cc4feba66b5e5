//go:build !linux

package stack

import "syscall"

// tiedToParent leaves a server in our process group, where the terminal's signals reach it.
func tiedToParent() *syscall.SysProcAttr { return nil }
