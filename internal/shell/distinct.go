package shell

import (
	"encoding/binary"
	"hash/maphash"
)

// distinct drops the commands that repeat an earlier one in every respect.
func distinct(commands []*Command) []*Command {
	var kept []*Command
	k := commandKey{ids: make(map[*Command]int, len(commands)), envs: map[*Assignment]uint64{}}
	index := map[string]int{}
	for _, c := range commands {
		k.set(c)
		id, seen := index[string(k.bytes)]
		if !seen {
			kept = append(kept, c)
			id = len(kept)
			index[string(k.bytes)] = id
		}
		k.ids[c] = id
		if parent := k.ids[c.Parent]; parent > 0 {
			c.Parent = kept[parent-1]
		}
	}
	return kept
}

// commandKey spells a command so that equal ones have equal bytes.
type commandKey struct {
	bytes []byte
	ids   map[*Command]int
	envs  map[*Assignment]uint64 // many commands share one environment
}

var envSeed = maphash.MakeSeed()

func (k *commandKey) set(c *Command) {
	k.bytes = k.bytes[:0]
	k.text(c.Dir)
	k.text(c.Stdin)
	k.flags(c.Wraps, c.Function, c.RunsUnknown)
	k.number(k.ids[c.Parent])
	k.commands(c.Input)
	k.commands(c.Script)
	k.env(c.Env)
	k.word(c.Path)
	k.number(len(c.Args))
	for _, arg := range c.Args {
		k.word(arg)
	}
	for _, redirect := range c.Redirects {
		k.word(redirect.Path)
		k.text(redirect.Dir)
		k.flags(redirect.Read, redirect.Write)
	}
}

func (k *commandKey) env(env []Assignment) {
	var sum uint64
	if len(env) > 0 {
		sum = k.envs[&env[0]]
	}
	if len(env) > 0 && sum == 0 {
		for _, assignment := range env {
			sum += maphash.Comparable(envSeed, [2]string{assignment.Name, assignment.Value.Text})
		}
		k.envs[&env[0]] = sum
	}
	k.bytes = binary.BigEndian.AppendUint64(k.bytes, sum)
}

func (k *commandKey) word(word Word) {
	k.text(word.Text)
	k.flags(word.Glob, word.Splits)
	k.commands(word.From)
}

func (k *commandKey) commands(commands []*Command) {
	k.number(len(commands))
	for _, c := range commands {
		id := k.ids[c]
		if id == 0 { // listed later, so not known to equal any other
			id = -len(k.ids) - 1
		}
		k.number(id)
	}
}

func (k *commandKey) text(text string) {
	k.number(len(text))
	k.bytes = append(k.bytes, text...)
}

func (k *commandKey) flags(flags ...bool) {
	bits := 0
	for i, flag := range flags {
		if flag {
			bits |= 1 << i
		}
	}
	k.number(bits)
}

func (k *commandKey) number(n int) {
	k.bytes = binary.AppendVarint(k.bytes, int64(n))
}
