# elixirc would do, but it cannot be told to keep quiet about a parameter that is not used yet.
{result, diagnostics} =
  Code.with_diagnostics(fn ->
    try do
      Enum.flat_map(~w(harness.ex nodes.ex solution.ex), &Code.compile_file/1)
    rescue
      error -> Exception.format_banner(:error, error, __STACKTRACE__)
    end
  end)

for diagnostic <- diagnostics, not (diagnostic.message =~ ~r/^variable "\w+" is unused \(if/) do
  Code.print_diagnostic(diagnostic)
end

if is_binary(result) do
  IO.puts(:stderr, result) # where the diagnostics went, or it could overtake them
  System.halt(1)
end

for {module, code} <- result, do: File.write!("#{module}.beam", code)
