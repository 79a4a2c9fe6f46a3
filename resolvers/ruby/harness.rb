# Reads a case's arguments, calls the student's function, and writes what it returns.

# A function at the top level hides Kernel's of the same name from every object, so those are called on Kernel.
module Harness
  METHOD = Kernel.instance_method(:method)
  CLASS = Kernel.instance_method(:class)

  class << self
    def call(name, parameter_types, result_type, changed)
      start
      each_case do
        arguments = read_all(parameter_types)
        function = find(name)
        Kernel.abort "The parameters of #{name} do not fit the problem" unless takes?(function, arguments.size)
        value = function.call(*arguments)
        line(result_type, changed < 0 ? value : arguments[changed])
      end
    end

    def design(name, parameter_types, methods)
      Object.send(:remove_const, name) if Object.const_defined?(name) # or the source would reopen Queue or Set
      start
      Kernel.abort "The source lacks the starter's class #{name}" unless Object.const_defined?(name)
      each_case do
        made = Object.const_get(name).new(*read_all(parameter_types))
        Array.new(read([:int])) do
          method, types, returns = methods[read([:int])]
          Kernel.abort "The source lacks the starter's method #{method}" unless CLASS.bind_call(made).method_defined?(method)
          line(returns, made.__send__(method, *read_all(types)))
        end
      end
    end

    private

    def start
      @words = $stdin.read.split
      @path = File.expand_path("result.json") # the student may change directory
      load_solution
    end

    # Unlike the main thread's, a fiber's stack can be made larger than the process's.
    def each_case(&lines) = File.binwrite(@path, Fiber.new(blocking: true) { Array.new(read([:int]), &lines) }.resume.join)

    def read_all(ids) = ids.map { |id| read(type_of(id)) }

    def line(id, value) = "#{id == "void" ? "{}" : output(type_of(id), value)}\n"

    def load_solution
      Kernel.load "solution.rb"
    rescue SyntaxError => e
      Kernel.abort e.message
    end

    # "array_int" is [:array, [:int, nil]].
    def type_of(id) = id.split("_").reverse.reduce(nil) { |item, kind| [kind.to_sym, item] }

    def find(name)
      if Object.const_defined?(:Solution)
        return METHOD.bind_call(Solution, name) if defines?(Solution.singleton_class, name)
        return METHOD.bind_call(Solution.new, name) if defines?(Solution, name)
      end
      return Object.instance_method(name).bind(TOPLEVEL_BINDING.receiver) if defines?(Object, name)

      Kernel.abort "There is no function named #{name}, on its own or in a class Solution"
    end

    def defines?(owner, name) = owner.method_defined?(name, false) || owner.private_method_defined?(name, false)

    def takes?(function, count)
      kinds = function.parameters.map(&:first)
      left = count - kinds.count(:req)
      left >= 0 && (left <= kinds.count(:opt) || kinds.include?(:rest)) && !kinds.include?(:keyreq)
    end

    def read((kind, item))
      word = @words.shift
      case kind
      when :int, :long then word.to_i
      when :float then word.to_f
      when :bool then word == "1"
      when :string then [word[1..]].pack("H*").force_encoding("UTF-8")
      when :array then Array.new(word.to_i) { read(item) }
      when :map then Array.new(word.to_i) { [read([:string]), read(item)] }.to_h
      when :ListNode then linked(nodes(kind, word.to_i))
      when :TreeNode then branched(nodes(kind, word.to_i))
      end
    end

    # The class may be the student's own, inside Solution too, and its constructor may insist on the links.
    def nodes(kind, count)
      shape = (Object.const_defined?(:Solution) ? Solution : Object).const_get(kind)
      links = shape.instance_method(:initialize).parameters.select { |role, _| role == :req }.drop(1).map { nil }
      @words.shift(count).map { |word| shape.new(word.to_i, *links) unless word == "null" }
    end

    def linked(nodes)
      nodes.each_cons(2) { |node, following| node.next = following }
      nodes.first
    end

    def branched(nodes)
      children = nodes.drop(1)
      nodes.compact.each { |node| node.left, node.right = children.shift, children.shift }
      nodes.first
    end

    def output(type, value) = Kernel.catch(:mistake) { %({"result":#{json(type, value)}}) }

    def mistake(name) = Kernel.throw(:mistake, %({"mistake":"#{name}"}))

    def wrong_type(value, detail = "")
      Kernel.throw :mistake, %({"mistake":"type","type":#{quoted("#{CLASS.bind_call(value)}#{detail}")}})
    end

    def list_entries(node)
      entries, marked = [], nil
      until node.nil?
        wrong_type(node) unless node.respond_to?(:val) && node.respond_to?(:next)
        mistake("list_cycle") if node.equal?(marked)
        entries << node.val
        # Brent's method: a cycle comes back to this node before the next is marked.
        marked = node if entries.size.nobits?(entries.size - 1)
        node = node.next
      end
      entries
    end

    # A node may be shared by two parents, but may not be on the path to itself.
    def check_tree(root)
      on_path, pending = {}.compare_by_identity, [root].compact
      until pending.empty?
        next on_path[pending.pop] = false if on_path.key?(node = pending.last)

        wrong_type(node) unless node.respond_to?(:val) && node.respond_to?(:left)
        on_path[node] = true
        children = [node.left, node.right].compact
        mistake("tree_cycle") if children.any? { |child| on_path[child] }
        pending.concat(children)
      end
    end

    def tree_entries(root)
      check_tree(root)
      nodes = [root]
      nodes.each { |node| nodes.push(node.left, node.right) unless node.nil? }
      nodes.pop while !nodes.empty? && nodes.last.nil?
      nodes.map { |node| node&.val }
    end

    def quoted(text) = %("#{text.b.gsub(/["\\\x00-\x1f]/) { |char| '\u%04x' % char.ord }}")

    # A value of the wrong type must not pass for one of the right type.
    def json((kind, item), value)
      return json([:array, [:int]], list_entries(value)) if kind == :ListNode
      return json([:array, [:int]], tree_entries(value)) if kind == :TreeNode

      wrong_type(value) if !item && (Array === value || Hash === value)
      case value
      when Integer, Float, true, false then value.to_s
      when nil then "null"
      when String then quoted(value)
      when Array then "[#{value.map { |each| json(item, each) }.join(",")}]"
      when Hash
        value.each_key { |key| wrong_type(value, " with #{CLASS.bind_call(key)} keys") unless String === key }
        "{#{value.map { |key, each| "#{quoted(key)}:#{json(item, each)}" }.join(",")}}"
      else wrong_type(value)
      end
    end
  end
end
