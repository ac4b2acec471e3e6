package shell

import (
	"encoding/binary"
	"hash/maphash"
)

// distinct drops the commands that repeat an earlier one in every respect,
// because their part of the text was read more than once.
func distinct(commands []*Command) []*Command {
	kept := commands[:0]
	k := commandKey{envs: map[*Assignment]uint64{}}
	places := map[string]int{}
	for _, c := range commands {
		if c.mayRepeat {
			k.set(c)
			c.place = places[string(k.bytes)]
		}
		if c.place > 0 {
			continue
		}
		kept = append(kept, c)
		c.place = len(kept)
		if c.mayRepeat {
			places[string(k.bytes)] = c.place
		}
	}
	if len(kept) < len(commands) {
		for _, c := range kept {
			c.relink(kept)
		}
	}
	return kept
}

// relink makes c refer to the commands that are kept, in place of their repeats.
func (c *Command) relink(kept []*Command) {
	replace := func(commands []*Command) {
		for i, other := range commands {
			commands[i] = other.among(kept)
		}
	}
	c.Parent = c.Parent.among(kept)
	replace(c.Input)
	replace(c.Script)
	replace(c.Path.From)
	for _, arg := range c.Args {
		replace(arg.From)
	}
}

// among is the kept command that stands for c, or c itself if it was never listed.
func (c *Command) among(kept []*Command) *Command {
	if c == nil || c.place == 0 {
		return c
	}
	return kept[c.place-1]
}

// commandKey spells a command so that equal ones have equal bytes.
type commandKey struct {
	bytes []byte
	later int                    // how many references to later commands were spelled
	envs  map[*Assignment]uint64 // many commands share one environment
}

var envSeed = maphash.MakeSeed()

func (k *commandKey) set(c *Command) {
	k.bytes = k.bytes[:0]
	k.text(c.Dir)
	k.text(c.Stdin)
	k.flags(c.Wraps, c.Function, c.RunsUnknown)
	k.command(c.Parent)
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
		k.command(c)
	}
}

func (k *commandKey) command(c *Command) {
	switch {
	case c == nil:
		k.number(0)
	case c.place == 0: // listed later, so not known to equal any other
		k.later++
		k.number(-k.later)
	default:
		k.number(c.place)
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
