package helper

import (
	"os"
	"strings"
)

//sinkvet:source
func Ask() string { return "" }

//sinkvet:source
type Answer string

type Reply struct {
	Text  string //sinkvet:source
	Model string
}

func Load(label, name string) { os.ReadFile(name) }

func Shout(s string) string { return strings.ToUpper(s) }

func Fixed(string) string { return "a.txt" }

type Job struct{ Name, Dir string }

func (j *Job) SetName(name string) { j.Name = name }
