# Reads a case's arguments, calls the student's function, and writes what it returns.
package Harness;

use v5.36;
use Scalar::Util qw(looks_like_number refaddr reftype);

sub word() {
    chomp(my $word = <STDIN>);
    return $word;
}

sub read_list($count) {
    my $tail = \my $head;
    for (1 .. $count) {
        $$tail = bless { val => 0 + word, next => undef }, 'ListNode';
        $tail = \$$tail->{next};
    }
    return $head;
}

sub read_tree($count) {
    my @places = \my $root;
    for (1 .. $count) {
        my ($place, $word) = (shift @places, word);
        next if $word eq 'null';
        $$place = bless { val => 0 + $word, left => undef, right => undef }, 'TreeNode';
        push @places, \$$place->{left}, \$$place->{right};
    }
    return $root;
}

# A type is its kinds from the outside in, such as ('array', 'int').
sub read_value($kind, @item) {
    my $word = word;
    if ($kind eq 'array') {
        my @items;
        push @items, read_value(@item) for 1 .. $word;
        return \@items;
    }
    if ($kind eq 'string') {
        utf8::decode(my $text = pack 'H*', substr $word, 1);
        return $text;
    }
    return +{ map { (read_value('string'), read_value(@item)) } 1 .. $word } if $kind eq 'map';
    return read_list($word) if $kind eq 'ListNode';
    return read_tree($word) if $kind eq 'TreeNode';
    return 0 + $word;
}

# What was returned has no JSON. This is what to write instead.
sub mistake($name, $more = '') { die \qq({"mistake":"$name"$more}) }

sub wrong_type($value) { mistake('type', ',"type":' . quoted(ref $value ? ref($value) . ' reference' : 'scalar')) }

sub check_node($node) { wrong_type($node) if (reftype($node) // '') ne 'HASH' || !exists $node->{val} }

sub list_entries($node) {
    my ($marked, @entries) = 0;
    for (; defined $node; $node = $node->{next}) {
        check_node($node);
        mistake('list_cycle') if refaddr($node) == $marked;
        push @entries, $node->{val};
        # Brent's method: a cycle comes back to this node before the next is marked.
        $marked = refaddr($node) if !(@entries & $#entries);
    }
    return \@entries;
}

# A node may be shared by two parents, but may not be on the path to itself.
sub check_tree($root) {
    my %on_path;
    my @pending = $root // ();
    while (@pending) {
        my $node = $pending[-1];
        check_node($node);
        if (exists $on_path{ refaddr $node }) {
            $on_path{ refaddr pop @pending } = 0;
            next;
        }
        $on_path{ refaddr $node } = 1;
        my @children = grep { $_ } $node->{left}, $node->{right};
        mistake('tree_cycle') if grep { $on_path{ refaddr($_) // '' } } @children;
        push @pending, @children;
    }
}

sub tree_entries($root) {
    check_tree($root);
    my @queue = ($root);
    my @entries;
    while (@queue) {
        my $node = shift @queue;
        push @entries, $node && $node->{val};
        push @queue, $node->{left}, $node->{right} if $node;
    }
    pop @entries while @entries && !defined $entries[-1];
    return \@entries;
}

sub quoted($text) { '"' . $text =~ s/(["\\\x00-\x1f])/sprintf '\u%04x', ord $1/ger . '"' }

# Perl prints a float with 15 digits, which would round it.
sub number($number) {
    return $number if $number == int $number && $number =~ /\A-?\d+\z/;
    return sprintf('%.17g', $number) =~ s/Inf/Infinity/r;
}

# The declared type decides how a scalar is written. Anything else must not pass for the right type.
sub json($value, $kind, @item) {
    my $shape = reftype($value) // '';
    if ($kind eq 'ListNode' || $kind eq 'TreeNode') {
        return json($kind eq 'ListNode' ? list_entries($value) : tree_entries($value), 'array', 'int');
    }
    if ($shape eq 'ARRAY' && $kind eq 'array') {
        my $text = '';
        $text .= json($_, @item) . ',' for @$value;
        chop $text;
        return "[$text]";
    }
    if ($shape eq 'HASH' && $kind eq 'map') {
        return '{' . join(',', map { quoted($_) . ':' . json($value->{$_}, @item) } keys %$value) . '}';
    }
    wrong_type($value) if $shape;
    return $value ? 'true' : 'false' if $kind eq 'bool';
    return 'null' if !defined $value;
    return $kind ne 'string' && looks_like_number($value) ? number(0 + $value) : quoted($value);
}

sub output($value, @type) {
    local $SIG{__DIE__};
    return eval { '{"result":' . json($value, @type) . '}' } // (ref $@ eq 'SCALAR' ? ${$@} : die $@);
}

sub find($name, $is_method) {
    if (defined &{"Solution::$name"}) {
        my $function = \&{"Solution::$name"};
        return $function if !$is_method;
        return $function, Solution->can('new') ? Solution->new : bless {}, 'Solution';
    }
    return \&{"main::$name"} if defined &{"main::$name"};
    die "There is no function named $name, on its own or in a package Solution\n";
}

sub call(%signature) {
    my @cases = map { [ map { read_value(split /_/) } $signature{parameters}->@* ] } 1 .. word;
    close STDIN;    # or every error would name its last line
    open STDIN, '<', '/dev/null' or die "/dev/null: $!";
    binmode $_, ':utf8' for *STDOUT, *STDERR;
    { package main; do './solution.pl' }
    die $@ if $@;
    my $output = '';
    for my $arguments (@cases) {
        my ($function, @invocant) = find(@signature{qw(name is_method)});
        my $value = $function->(@invocant, @$arguments);
        $value = $arguments->[ $signature{changed} ] if $signature{changed} >= 0;
        $output .= ($signature{returns} eq 'void' ? '{}' : output($value, split /_/, $signature{returns})) . "\n";
    }
    local $\;
    open my $file, '>:utf8', 'result.json' or die "result.json: $!";
    print $file $output;
    close $file or die "result.json: $!";
}

1;
