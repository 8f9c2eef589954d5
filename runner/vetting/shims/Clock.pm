# Cuts sleeps short in a trial: Perl's own, and those of the program `sleep`.
package Clock;

my $ahead = 0;

sub first_line {
    my ($path, $pattern) = @_;
    open(my $file, '<', $path) or return;
    local ($_, $., $/) = (undef, undef, "\n");
    while (<$file>) { return $1 if /$pattern/ }
    return;
}

# Pauses grow as the trial goes on, so that a poller becomes no flood and no storm of processes.
sub pause {
    my ($wanted, $least) = @_;
    local $!;
    my $age = CORE::time() - (stat __FILE__)[9] - 1;
    my $pause = $least + ($age > 0 ? $age / 20 : 0);
    $pause += (first_line('/proc/net/snmp', qr/^Tcp:(?: \S+){4} (\d+)/) || 0) / 50 if $wanted > $pause;
    $pause = $wanted if $wanted < $pause;
    select(undef, undef, undef, $pause);
    $ahead += $wanted - $pause;
    return int $wanted;
}

*CORE::GLOBAL::sleep = sub (;$) { @_ ? pause($_[0], 0.05) : CORE::sleep() };
*CORE::GLOBAL::time = sub () { CORE::time() + int $ahead };

1;
