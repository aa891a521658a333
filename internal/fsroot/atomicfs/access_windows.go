package atomicfs

import (
	"os"

	"golang.org/x/sys/windows"
)

const ownerAndACL = windows.OWNER_SECURITY_INFORMATION | windows.GROUP_SECURITY_INFORMATION | windows.DACL_SECURITY_INFORMATION

// copyAccess gives a file the owner, group and ACL of another.
func copyAccess(to, from *os.File) error {
	wanted, err := windows.GetSecurityInfo(windows.Handle(from.Fd()), windows.SE_FILE_OBJECT, ownerAndACL)
	if err != nil {
		return err
	}
	present, err := windows.GetNamedSecurityInfo(to.Name(), windows.SE_FILE_OBJECT, ownerAndACL)
	if err != nil {
		return err
	}
	if present.String() == wanted.String() {
		return nil
	}
	owner, _, err := wanted.Owner()
	if err != nil {
		return err
	}
	group, _, err := wanted.Group()
	if err != nil {
		return err
	}
	acl, _, err := wanted.DACL()
	if err != nil {
		return err
	}
	control, _, err := wanted.Control()
	if err != nil {
		return err
	}
	var inheritance windows.SECURITY_INFORMATION = windows.UNPROTECTED_DACL_SECURITY_INFORMATION
	if control&windows.SE_DACL_PROTECTED != 0 {
		inheritance = windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	return windows.SetNamedSecurityInfo(to.Name(), windows.SE_FILE_OBJECT, ownerAndACL|inheritance, owner, group, acl, nil)
}
