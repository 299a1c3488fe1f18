package app

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/elmpipe/elmpipe/stages/stage"
)

// option is a flag. It is a cli.Flag that keeps each of its uses, where cli's own types would let the last
// one win, so that a use which would have no effect can be refused.
type option struct {
	// short is a second name of one letter, or empty.
	name, short string
	group       string
	// help has the value's placeholder in backquotes.
	help string
	// choices are the values that shell completion offers.
	choices []string
	set     setter

	isSwitch bool
	// additive means that a use adds to the earlier ones.
	additive bool
	// perStage means that each stage of a pipeline has the flag for itself. The others hold for the process.
	perStage bool
	hidden   bool

	owner *flagSet
}

// argument is one use of a flag, under the flag's long name. A bare switch has the value "true".
type argument struct{ name, value string }

func (a argument) String() string { return fmt.Sprintf("%s %q", dashed(a.name), a.value) }

func (o *option) String() string  { return dashed(o.name) }
func (o *option) Names() []string { return []string{o.name} }
func (o *option) IsVisible() bool { return !o.hidden }

func (o *option) IsSet() bool {
	_, used := lookUp(o.owner.uses, o.name)
	return used
}

// Apply registers the short name itself. Told of it, cli would count each use twice, once for each name.
func (o *option) Apply(parser *flag.FlagSet) error {
	register := parser.Func
	if o.isSwitch {
		register = parser.BoolFunc
	}
	record := func(value string) error {
		o.owner.uses = append(o.owner.uses, argument{o.name, value})
		return nil
	}
	register(o.name, o.help, record)
	if o.short != "" {
		register(o.short, o.help, record)
	}
	return nil
}

// store puts a value where it belongs.
func (o *option) store(value string) error {
	err := o.set(value)
	if _, worded := errors.AsType[stage.UsageError](err); err == nil || worded {
		return err
	}
	return stage.Usagef("%v: %v", argument{o.name, value}, err)
}

// flagSet is the flags of one command.
type flagSet struct {
	job     *job
	options []*option
	// uses are what cli has parsed, in order.
	uses []argument
}

func (s *flagSet) cliFlags() []cli.Flag {
	flags := make([]cli.Flag, len(s.options))
	for i, o := range s.options {
		flags[i] = o
	}
	return flags
}

// named returns the flag with that long or short name, or nil.
func (s *flagSet) named(name string) *option {
	i := slices.IndexFunc(s.options, func(o *option) bool { return o.name == name || o.short != "" && o.short == name })
	if i < 0 {
		return nil
	}
	return s.options[i]
}

// takesValue reports whether an argument that starts with a dash is a flag whose value is the next word.
func (s *flagSet) takesValue(arg string) bool {
	o := s.named(undashed(arg))
	return o != nil && !o.isSwitch
}

// addPerStage marks the flags that addFlags adds.
func (s *flagSet) addPerStage(addFlags func()) {
	first := len(s.options)
	addFlags()
	for _, o := range s.options[first:] {
		o.perStage = true
	}
}

// add adds a flag that takes one value. names is a long name and, after a comma, perhaps a short one.
func (s *flagSet) add(group, names, help string, set setter) *option {
	o := &option{group: group, help: help, set: set, owner: s}
	o.name, o.short, _ = strings.Cut(names, ",")
	s.options = append(s.options, o)
	return o
}

// addAdditive adds a flag that may be repeated, since set loses no earlier value.
func (s *flagSet) addAdditive(group, name, help string, set setter) {
	s.add(group, name, help, set).additive = true
}

func (s *flagSet) addSwitch(group, name, help string, on *bool) {
	s.add(group, name, help, setSwitch(on)).isSwitch = true
}

// addOverride adds a switch whose default is neither on nor off.
func (s *flagSet) addOverride(group, name, help string, choice **bool) {
	s.add(group, name, help, func(text string) error {
		*choice = new(bool)
		return setSwitch(*choice)(text)
	}).isSwitch = true
}

func isOn(choice *bool) bool  { return choice != nil && *choice }
func isOff(choice *bool) bool { return choice != nil && !*choice }

// addParam adds the flag of a stage's option, whose value is checked as it is set.
func (s *flagSet) addParam(group string, p stage.Param) {
	var set setter
	o := s.add(group, p.Name, p.Help, func(text string) error {
		if err := set(text); err != nil {
			return err
		}
		return p.Check(true)
	})
	switch v := p.Value.(type) {
	case *bool:
		set = setSwitch(v)
		o.isSwitch = true
	case *string:
		set = setText(v)
		if p.Choices != nil {
			o.choices = p.Choices
			o.help += fmt.Sprintf(": %s (default: %s)", strings.Join(p.Choices, ", "), p.Choices[0])
		}
	case *int:
		set = setWhole(v)
	case *float64:
		set = setNumber(v)
	case *[]string:
		set = appendNames(v)
		o.additive = true
	case *map[string]float64:
		set = addPairs(v, "NUMBER", parseNumber)
		o.additive = true
	case *map[string]string:
		set = addPairs(v, "VALUE", verbatim)
		o.additive = true
	case *stage.Sink:
		set = func(path string) error { return s.job.sinkTo(v, path) }
	case *stage.TextSink:
		set = func(path string) error { return s.job.sinkTextTo(v, path) }
	}
}
