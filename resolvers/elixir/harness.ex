defmodule Judgeport.Harness do
  @moduledoc """
  Reads a case's arguments, calls the student's function, and writes what it returns.
  A type is its kinds from the outside in, such as `[:array, :int]`.
  """

  def call(name, parameter_types, return_type) do
    {arguments, _} = Enum.map_reduce(parameter_types, File.read!("/dev/stdin"), &read(type(&1), &2))
    value = apply(Solution, name, arguments)
    fields = if return_type == "void", do: [], else: [~s("result":), json(type(return_type), value)]
    File.write!("result.json", [?{, fields, ?}])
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
  defp collect(:ListNode, items), do: Enum.reduce(items, nil, &struct(ListNode, val: &1, next: &2))
  defp collect(:TreeNode, []), do: nil

  defp collect(:TreeNode, items) do
    left_off = List.duplicate(nil, 2 * Enum.count(items, & &1) + 1 - length(items))
    items |> Enum.reduce(:queue.from_list(left_off), &adopt/2) |> :queue.get()
  end

  defp adopt(nil, orphans), do: :queue.in(nil, orphans)

  defp adopt(val, orphans) do
    {{:value, right}, orphans} = :queue.out(orphans)
    {{:value, left}, orphans} = :queue.out(orphans)
    :queue.in(struct(TreeNode, val: val, left: left, right: right), orphans)
  end

  defp list_entries(nil, entries), do: Enum.reverse(entries)
  defp list_entries(node, entries), do: list_entries(node.next, [node.val | entries])

  defp tree_entries([], [], entries), do: entries |> Enum.drop_while(&is_nil/1) |> Enum.reverse()
  defp tree_entries([], below, entries), do: tree_entries(Enum.reverse(below), [], entries)
  defp tree_entries([nil | level], below, entries), do: tree_entries(level, below, [nil | entries])

  defp tree_entries([node | level], below, entries),
    do: tree_entries(level, [node.right, node.left | below], [node.val | entries])

  # A value of the wrong type is written as what it is, to be judged so.
  defp json([kind], value) when kind in [:ListNode, :TreeNode] do
    cond do
      not (is_nil(value) or match?(%{val: _}, value)) -> foreign(value)
      kind == :ListNode -> json([], list_entries(value, []))
      kind == :TreeNode -> json([], tree_entries([value], [], []))
    end
  end

  defp json(_, nil), do: "null"
  defp json(_, value) when is_integer(value), do: Integer.to_string(value)
  defp json(_, value) when is_float(value), do: Float.to_string(value)
  defp json(_, value) when is_boolean(value), do: Atom.to_string(value)
  defp json(type, value) when is_list(value), do: [?[, join(value, &json(item(type), &1)), ?]]

  defp json(type, value) do
    cond do
      text?(value) ->
        :json.encode_binary(value)

      is_map(value) and Enum.all?(Map.keys(value), &text?/1) ->
        [?{, join(value, fn {key, each} -> [json([], key), ?:, json(item(type), each)] end), ?}]

      true ->
        foreign(value)
    end
  end

  defp item([_ | item]), do: item
  defp item([]), do: []

  defp text?(value), do: is_binary(value) and String.valid?(value)

  defp foreign(value), do: json([], %{"elixir" => inspect(value)})

  # One growing binary takes far less memory than a list of a million small ones.
  defp join(items, write) do
    Enum.reduce(items, "", fn
      item, "" -> IO.iodata_to_binary(write.(item))
      item, text -> <<text::binary, ?,, IO.iodata_to_binary(write.(item))::binary>>
    end)
  end
end
