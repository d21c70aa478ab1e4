"""A module of seeded expressions, written to meet Terraform's conversions. Not all of them are valid."""

import random
import re

# A capital between angle brackets stands for another form: String, Number, Bool, List, Map, Any or Volatile.
# Each sort has its plain values, and then its compound forms.
FORMS = {
    "S": (
        r""" "a" ; "b" ; "" ; "1" ; "01" ; "true" ; "straße" ; "e\u0301" ; "é" ; "\U00000061" ; "a\u001f"
        "a-b" ; var.text ; path.cwd """,
        """upper(<S>) ; lower(<S>) ; trimspace(<S>) ; tostring(<A>) ; "${<A>}" ; "${<A>}${<S>}"
        format("%d", <A>) ; format("%v", <A>) ; format("%s-%s", <S>, <N>) ; trimprefix(<S>, <S>)
        regex("^(a)|(b)", <S>)[1] ; regex("a*", <S>) ; <L>[0] ; coalesce(<S>, <A>)""",
    ),
    "N": (
        "0 ; 1 ; 1 ; 2 ; 1.0 ; 1000000 ; var.count_of",
        """length(<L>) ; length(<M>) ; length(<S>) ; (<N> + <N>) ; (<N> % 2) ; length(regexall("a*", <S>))
        (<B> ? <N> : <A>) ; coalesce(<N>, <A>) ; length(module.none) ; length(module.two)""",
    ),
    "B": (
        "true ; false ; var.flag",
        """(<A> == <A>) ; (<S> == <S>) ; (<N> == <N>) ; (<N> != 1) ; (<A> == 1) ; (<A> == "1")
        (<A> == true) ; (<A> == "true") ; (<A> == null) ; (upper(<S>) == "STRASSE") ; (<S> == "a")
        contains(<L>, <A>) ; contains(<L>, 1) ; can(<A>) ; can(<A>) ; (<N> > <N>) ; !<B> ; (<B> && <A>)
        (<B> || <A>) ; alltrue(<L>) ; anytrue([<B>, <B>]) ; startswith(<S>, <S>) ; (<L>[0] == <S>)""",
    ),
    "L": (
        """[] ; [1] ; [1, "a"] ; ["b", "a", "b"] ; [true, "a"] ; var.names ; var.numbers
        toset(["b", "a"])""",
        """[<A>] ; [<A>, <A>] ; tolist(<L>) ; toset(<L>) ; tolist(<A>) ; concat(<L>, <L>) ; keys(<M>)
        flatten([<L>, <A>]) ; values(<M>) ; (<B> ? <L> : <L>) ; [for k, v in <L> : k] ; <A>[*]
        [for v in <L> : v if v != <A>] ; slice(<L>, 0, <N>) ; coalescelist(<L>, <L>) ; split("-", <S>)
        range(<N> % 3) ; setunion(<L>, <L>) ; <L>[*].a""",
    ),
    "M": (
        """{} ; { a = 1 } ; { a = 1, b = "x" } ; { b = true } ; var.sizes""",
        """{ a = <A> } ; { a = <A>, b = <A> } ; { (<S>) = <A>, a = <A> } ; tomap(<M>) ; merge(<M>, <M>)
        (<B> ? <M> : <M>) ; zipmap(["a", "b"], <L>) ; { for k, v in <L> : k => v }""",
    ),
    "A": (
        """null ; 1 ; "1" ; true ; "true" ; var.unset ; @ ; @ ; @""",
        """<S> ; <N> ; <B> ; <L> ; <M> ; (<B> ? <A> : <A>) ; coalesce(<A>, <A>) ; try(<A>, <A>) ; <M>.a
        lookup(<M>, "a", <A>) ; lookup(<M>, "z", <A>) ; <L>[<N>] ; element(<L>, <N>) ; one(<L>) ; @.a
        @[0] ; convert(<A>, <T>)""",
    ),
    "T": (
        "string ; number ; bool ; any",
        """list(<T>) ; set(<T>) ; map(<T>) ; tuple([<T>, <T>]) ; object({ a = <T> })
        object({ a = optional(string, 1), b = optional(<T>) })""",
    ),
    "V": (
        "timestamp() ; uuid() ; plantimestamp() ; plantimestamp()",
        """(<B> ? <V> : "x") ; (<B> ? "x" : <V>) ; "${<A>}${<V>}" ; try("${<A>}${<V>}", "x") ; try(<A>, <V>)
        try([<V>, <A>][0], "x") ; join(<V>, <L>) ; join("-", [<V>, <S>]) ; md5(<V>) ; substr(<V>, 0, 2)
        jsonencode(formatlist("%s%s", <L>, <V>)) ; formatlist("%.2s", [<V>])[0] ; coalesce(<A>, <V>)
        jsonencode(values({ (<V>) = 1 })) ; jsonencode({ (<S>) = <V>, a = 1 }) ; lookup(<M>, "a", <V>)
        jsonencode([for v in <L> : <V>]) ; jsonencode([for v in sort([<V>]) : 1]) ; merge({ a = <V> }, <M>).a
        try(module.none[0].at, "x") ; try(module.two[<N>].at, "x") ; (length(<V>) > 99 ? 1 : 1)
        ((timecmp(timestamp(), "2000-01-01T00:00:00Z") > 0 ? 1 : 2) > 0) ; try(upper(<A>), <V>)
        templatestring(local.template, { used = <V>, unused = 1 }) ; convert(<V>, string)
        templatestring(local.template, { used = 1, unused = <V> }) ; convert({ a = <V> }, object({}))""",
    ),
}
# What `@` stands for: a declared type, and a value that is given to it.
TYPED = """
bool <- "true" ; bool <- "1" ; string <- true ; string <- 1 ; string <- 1.0 ; number <- "1" ; number <- "01"
list(string) <- [1, true] ; list(number) <- ["1"] ; list(any) <- [1, "a"] ; set(string) <- [1, "1"]
set(number) <- [2, 1] ; map(bool) <- { a = "true" } ; map(any) <- { a = 1, b = "x" } ; map(number) <- {}
tuple([string, number]) <- [1, "1"] ; object({ a = optional(string, 1) }) <- {} ; string <- null
object({ a = optional(bool, "true") }) <- { a = null }
list(object({ a = any })) <- [{ a = 1 }, { a = "x" }]
"""
FIXED = """
variable "text" { type = string }
variable "count_of" { type = number }
variable "flag" { type = bool }
variable "names" { type = set(string) }
variable "numbers" { type = list(number) }
variable "sizes" { type = map(number) }
variable "unset" {
  type    = string
  default = null
}
locals {
  template = <<-EOT
    at $${used}
  EOT
}
module "none" {
  source = "./stamp"
  count  = 0
}
module "two" {
  source = "./stamp"
  count  = 2
}
resource "terraform_data" "real" {}
"""
INPUTS = {
    "TF_VAR_text": "true",
    "TF_VAR_count_of": "1",
    "TF_VAR_flag": "true",
    "TF_VAR_names": '["b", "a", 1]',
    "TF_VAR_numbers": '["1", 2]',
    "TF_VAR_sizes": '{ a = "1" }',
}


def _choices(text):
    return [form.strip() for form in re.split(";|\n", text) if form.strip()]


def _expression(dice, sort, depth):
    plain, compound = FORMS[sort]
    form = dice.choice(_choices(compound if depth > 0 else plain))
    return re.sub("<([A-Z])>", lambda slot: _expression(dice, slot[1], dice.randrange(depth)), form)


def cases(seed, count):
    """Each is a trigger, by the name of its resource."""
    dice = random.Random(seed)
    typed = [
        f"{place}.v{number}" for number in range(len(_choices(TYPED))) for place in ("var", "module.typed")
    ]

    def expression(sort):
        return re.sub("@", lambda _: dice.choice(typed), _expression(dice, sort, dice.randint(2, 4)))

    triggers = []
    while len(triggers) < count:
        # The real id is unknown in the first plan, so only the source tells it from the time.
        condition, volatile = expression("B"), expression("V")
        triggers += [
            f"{condition} ? timestamp() : terraform_data.real.id",
            f"{condition} ? terraform_data.real.id : timestamp()",
            volatile if "plantimestamp" in volatile else f"[{volatile}, terraform_data.real.id]",
        ]
    return {f"case{number}": trigger for number, trigger in enumerate(triggers)}


def files(triggers):
    """Each case is on a line of cases.tf."""
    typed = [(f"v{number}", *pair.split(" <- ")) for number, pair in enumerate(_choices(TYPED))]
    declared = "".join(f'variable "{name}" {{ type = {kind} }}\n' for name, kind, _ in typed)
    given = "".join(f"{name} = {value}\n" for name, _, value in typed)
    outputs = "".join(f'output "{name}" {{ value = var.{name} }}\n' for name, _, _ in typed)
    return {
        "main.tf": f'{FIXED}{declared}module "typed" {{\nsource = "./typed"\n{given}}}\n',
        "terraform.tfvars": given,
        "typed/main.tf": declared + outputs,
        "stamp/main.tf": 'output "at" { value = timestamp() }\n',
        "cases.tf": "".join(
            f'resource "terraform_data" "{name}" {{ triggers_replace = {trigger} }}\n'
            for name, trigger in triggers.items()
        ),
    }
