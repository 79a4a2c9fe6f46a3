-- Reads a case's arguments, calls the student's function, and writes what it returns.

ListNode, TreeNode = {}, {}

function ListNode.new(val, next)
  return { val = val or 0, next = next }
end

function TreeNode.new(val, left, right)
  return { val = val or 0, left = left, right = right }
end

local word = io.read("a"):gmatch("%S+")

local function type_of(id)
  local kind, item = id:match("(%a+)_?(.*)")
  return kind and { kind = kind, item = type_of(item) } or {}
end

local function read_list(count)
  local head = {}
  local tail = head
  for _ = 1, count do
    tail.next = ListNode.new(tonumber(word()))
    tail = tail.next
  end
  return head.next
end

local function read_tree(count)
  local nodes = {}
  for i = 1, count do
    local val = tonumber(word())
    if val then
      nodes[#nodes + 1] = TreeNode.new(val)
      if i > 1 then nodes[i // 2][i % 2 == 0 and "left" or "right"] = nodes[#nodes] end
    end
  end
  return nodes[1]
end

local function read(of)
  local kind, first = of.kind, word()
  if kind == "array" or kind == "map" then
    local items = {}
    for i = 1, tonumber(first) do
      local key = kind == "map" and read({ kind = "string" }) or i
      items[key] = read(of.item) or false
    end
    return items
  elseif kind == "ListNode" then
    return read_list(tonumber(first))
  elseif kind == "TreeNode" then
    return read_tree(tonumber(first))
  elseif kind == "string" then
    return (first:sub(2):gsub("..", function(hex) return string.char(tonumber(hex, 16)) end))
  elseif kind == "bool" then
    return first == "1"
  end
  return tonumber(first)
end

local function quoted(text)
  return '"' .. text:gsub('[%c"\\]', function(char) return ("\\u%04x"):format(char:byte()) end) .. '"'
end

-- What was returned has no JSON. This is what to write instead.
local function mistake(name, type_name)
  error({ output = '{"mistake":' .. quoted(name) .. (type_name and ',"type":' .. quoted(type_name) or "") .. "}" })
end

local function check_node(node)
  if type(node) ~= "table" or node.val == nil then mistake("type", type(node)) end
end

local NOT_FINITE = { inf = "Infinity", ["-inf"] = "-Infinity", nan = "NaN", ["-nan"] = "NaN" }

local function scalar(value)
  if math.type(value) == "float" then
    local text = ("%.17g"):format(value)
    return NOT_FINITE[text] or text
  elseif type(value) == "number" or type(value) == "boolean" then
    return tostring(value)
  end
  return value == nil and "null" or type(value) == "string" and quoted(value) or mistake("type", type(value))
end

local function list_entries(node)
  local entries, marked = {}, nil
  while node do
    check_node(node)
    if rawequal(node, marked) then mistake("list_cycle") end
    entries[#entries + 1] = scalar(node.val)
    -- Brent's method: a cycle comes back to this node before the next is marked.
    if #entries & (#entries - 1) == 0 then marked = node end
    node = node.next
  end
  return entries
end

-- A node may be shared by two parents, but may not be on the path to itself.
local function check_tree(root)
  local on_path, pending = {}, { root or nil }
  while #pending > 0 do
    local node = pending[#pending]
    if on_path[node] == nil then
      check_node(node)
      on_path[node] = true
      for _, child in pairs({ node.left or nil, node.right or nil }) do
        if on_path[child] then mistake("tree_cycle") end
        table.insert(pending, child)
      end
    else
      on_path[table.remove(pending)] = false
    end
  end
end

local function tree_entries(root)
  check_tree(root)
  local nodes, entries = { root or false }, {}
  for i, node in ipairs(nodes) do
    entries[i] = node and scalar(node.val) or "null"
    if node then
      table.insert(nodes, node.left or false)
      table.insert(nodes, node.right or false)
    end
  end
  while entries[#entries] == "null" do table.remove(entries) end
  return entries
end

local function is_sequence(value)
  local count = 0
  for _ in pairs(value) do
    count = count + 1
    if rawget(value, count) == nil then return false end
  end
  return true
end

-- A value of the wrong type must not pass for one of the right type.
local function json(of, value)
  if of.kind == "ListNode" or of.kind == "TreeNode" then
    return "[" .. table.concat((of.kind == "ListNode" and list_entries or tree_entries)(value), ",") .. "]"
  elseif type(value) ~= "table" or not of.item.kind then
    return scalar(value)
  end
  local item, parts = of.item, {}
  if is_sequence(value) and (#value > 0 or of.kind ~= "map") then
    for i = 1, #value do parts[i] = json(item, value[i]) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, each in pairs(value) do
    if type(key) ~= "string" then mistake("type", "table with " .. type(key) .. " keys") end
    parts[#parts + 1] = quoted(key) .. ":" .. json(item, each)
  end
  return "{" .. table.concat(parts, ",") .. "}"
end

-- The source has its own copy of the globals, so its function may be named like one of them.
local function find(name)
  local globals = {}
  for key, value in pairs(_G) do globals[key] = value end
  globals._G = globals
  local source = assert(io.open("solution.lua")):read("a"):gsub("^#[^\n]*", "")
  -- The added line reaches local definitions. It does not compile after a return of the source's own.
  local chunk = load(source .. "\nreturn " .. name .. ", Solution", "@solution.lua", "t", globals)
    or assert(load(source, "@solution.lua", "t", globals))
  local returned, solution = chunk()
  local owner = solution or returned
  local method = type(owner) == "table" and owner[name]
  if type(method) == "function" then
    return debug.getlocal(method, 1) == "self" and function(...) return method(owner, ...) end or method
  end
  local found = type(returned) == "function" and returned or globals[name]
  if type(found) == "function" and found ~= _G[name] then return found end
  io.stderr:write("There is no function named ", name, ", on its own or in a table Solution\n")
  os.exit(1)
end

return function(name, parameter_types, return_type, changed)
  local solve, lines = find(name), {}
  for case = 1, tonumber(word()) do
    local arguments = {}
    for i, id in ipairs(parameter_types) do arguments[i] = read(type_of(id)) end
    local value = solve(table.unpack(arguments, 1, #parameter_types))
    if changed > 0 then value = arguments[changed] end
    local ok, output = pcall(function()
      return return_type == "void" and "{}" or '{"result":' .. json(type_of(return_type), value) .. "}"
    end)
    lines[case] = ok and output or output.output or error(output, 0)
  end
  assert(assert(io.open("result.json", "w")):write(table.concat(lines, "\n"), "\n")):close()
end
