defmodule Judgeport.Harness do
  @moduledoc """
  Reads a case's arguments, calls the student's function, and writes what it returns.
  A type is its kinds from the outside in, such as `[:array, :int]`.
  """

  def call(name, parameter_types, return_type) do
    watched = self()
    spawn(fn -> watch_stack(watched, String.to_integer(hd(System.argv())) * 64) end)
    {count, input} = read([:int], File.read!("/dev/stdin"))
    check_function(name, length(parameter_types))

    {lines, _} =
      Enum.map_reduce(1..count, input, fn _, input ->
        {arguments, input} = Enum.map_reduce(parameter_types, input, &read(type(&1), &2))
        value = apply(Solution, name, arguments)
        {[if(return_type == "void", do: "{}", else: output(type(return_type), value)), ?\n], input}
      end)

    File.write!("result.json", lines)
  end

  defp stop(report) do
    IO.puts(:stderr, report)
    System.halt(1)
  end

  # The VM has no limit on a stack, so an endless recursion would only run out of memory.
  # It grows a stack by copying it, and so the two copies together keep to the limit.
  defp watch_stack(pid, most_words) do
    Process.sleep(2)

    with [stack_size: words, current_stacktrace: trace] <- Process.info(pid, [:stack_size, :current_stacktrace]) do
      if words > most_words, do: stop("** (stack overflow)\n" <> Exception.format_stacktrace(trace))
      watch_stack(pid, most_words)
    end
  end

  defp check_function(name, count) do
    arities = if Code.ensure_loaded?(Solution), do: Keyword.get_values(apply(Solution, :__info__, [:functions]), name), else: []
    if arities == [], do: stop("There is no function named #{name} in a module Solution")
    if count not in arities, do: stop("The parameters of #{name} do not fit the problem")
  end

  # The student may define a node's module inside Solution.
  defp blank(kind) do
    struct(Module.concat(if(File.exists?("Elixir.Solution.#{kind}.beam"), do: [Solution, kind], else: [kind])))
  end

  defp type(id), do: id |> String.split("_") |> Enum.map(&String.to_atom/1)

  defp read([kind | item], input) do
    size = word_size(input, 0)
    <<word::binary-size(size), ?\n, input::binary>> = input

    if kind in [:array, :map, :ListNode, :TreeNode] do
      {items, input} = read_items(String.to_integer(word), kind, item, input, [])
      {collect(kind, items), input}
    else
      {scalar(kind, word), input}
    end
  end

  defp word_size(<<?\n, _::binary>>, size), do: size
  defp word_size(<<_, rest::binary>>, size), do: word_size(rest, size + 1)

  defp read_items(0, _, _, input, items), do: {items, input}

  defp read_items(count, :map, item, input, items) do
    {key, input} = read([:string], input)
    {value, input} = read(item, input)
    read_items(count - 1, :map, item, input, [{key, value} | items])
  end

  defp read_items(count, kind, item, input, items) do
    {value, input} = read(if(kind == :array, do: item, else: [:int]), input)
    read_items(count - 1, kind, item, input, [value | items])
  end

  defp scalar(_, "null"), do: nil
  defp scalar(:bool, word), do: word == "1"
  defp scalar(:float, word), do: word |> Float.parse() |> elem(0)
  defp scalar(:string, "s" <> hex), do: :binary.decode_hex(hex)
  defp scalar(_, word), do: String.to_integer(word)

  # The items come last first, which is the order in which immutable nodes can be built.
  defp collect(:array, items), do: Enum.reverse(items)
  defp collect(:map, items), do: Map.new(items)
  defp collect(:TreeNode, []), do: nil

  defp collect(:ListNode, items) do
    blank = blank(:ListNode)
    Enum.reduce(items, nil, &%{blank | val: &1, next: &2})
  end

  defp collect(:TreeNode, items) do
    left_off = List.duplicate(nil, 2 * Enum.count(items, & &1) + 1 - length(items))
    blank = blank(:TreeNode)
    items |> Enum.reduce(:queue.from_list(left_off), &adopt(&1, &2, blank)) |> :queue.get()
  end

  defp adopt(nil, orphans, _), do: :queue.in(nil, orphans)

  defp adopt(val, orphans, blank) do
    {{:value, right}, orphans} = :queue.out(orphans)
    {{:value, left}, orphans} = :queue.out(orphans)
    :queue.in(%{blank | val: val, left: left, right: right}, orphans)
  end

  defp list_entries(nil, entries), do: Enum.reverse(entries)
  defp list_entries(%{val: val, next: next}, entries), do: list_entries(next, [val | entries])
  defp list_entries(other, _), do: wrong_type(other)

  defp tree_entries([], [], entries), do: entries |> Enum.drop_while(&is_nil/1) |> Enum.reverse()
  defp tree_entries([], below, entries), do: tree_entries(Enum.reverse(below), [], entries)
  defp tree_entries([nil | level], below, entries), do: tree_entries(level, below, [nil | entries])

  defp tree_entries([%{val: val, left: left, right: right} | level], below, entries),
    do: tree_entries(level, [right, left | below], [val | entries])

  defp tree_entries([other | _], _, _), do: wrong_type(other)

  defp output(type, value) do
    [~s({"result":), json(type, value), ?}]
  catch
    {:wrong_type, name} -> json([], %{"mistake" => "type", "type" => name})
  end

  # A value of the wrong type must not pass for one of the right type.
  defp json([:ListNode], value), do: json([], list_entries(value, []))
  defp json([:TreeNode], value), do: json([], tree_entries([value], [], []))
  defp json(_, nil), do: "null"
  defp json(_, value) when is_integer(value), do: Integer.to_string(value)
  defp json(_, value) when is_float(value), do: Float.to_string(value)
  defp json(_, value) when is_boolean(value), do: Atom.to_string(value)
  defp json(type, value) when is_list(value), do: [?[, join(value, &json(item(type), &1)), ?]]

  defp json(type, value) do
    cond do
      text?(value) ->
        :json.encode_binary(value)

      is_map(value) and not is_struct(value) and Enum.all?(Map.keys(value), &text?/1) ->
        [?{, join(value, fn {key, each} -> [json([], key), ?:, json(item(type), each)] end), ?}]

      true ->
        wrong_type(value)
    end
  end

  defp item([_ | item]), do: item
  defp item([]), do: []

  defp text?(value), do: is_binary(value) and String.valid?(value)

  defp wrong_type(value), do: throw({:wrong_type, type_name(value)})

  defp type_name(%module{}), do: inspect(module)
  defp type_name(value) when is_map(value), do: if(Enum.all?(Map.keys(value), &text?/1), do: "map", else: "map whose keys are not strings")
  defp type_name(value) when is_binary(value), do: if(text?(value), do: "string", else: "binary that is not UTF-8")

  defp type_name(value) do
    tests = [list: &is_list/1, tuple: &is_tuple/1, atom: &is_atom/1, number: &is_number/1, function: &is_function/1]
    Enum.find_value(tests, "term", fn {name, test} -> test.(value) && Atom.to_string(name) end)
  end

  # One growing binary takes far less memory than a list of a million small ones.
  defp join(items, write) do
    Enum.reduce(items, "", fn
      item, "" -> IO.iodata_to_binary(write.(item))
      item, text -> <<text::binary, ?,, IO.iodata_to_binary(write.(item))::binary>>
    end)
  end
end
