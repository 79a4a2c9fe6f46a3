# Reads a case's arguments, calls the student's function, and writes what it returns.

class ListNode
  attr_accessor :val, :next

  def initialize(val = 0, following = nil)
    @val, @next = val, following
  end
end

class TreeNode
  attr_accessor :val, :left, :right

  def initialize(val = 0, left = nil, right = nil)
    @val, @left, @right = val, left, right
  end
end

# A function at the top level hides Kernel's of the same name from every object, so those are called on Kernel.
module Harness
  METHOD = Kernel.instance_method(:method)

  class << self
    def call(name, parameter_types, return_type)
      @words = $stdin.read.split
      Kernel.load "solution.rb"
      arguments = parameter_types.map { |id| read(type_of(id)) }
      # Unlike the main thread's, a fiber's stack can be made larger than the process's.
      value = Fiber.new(blocking: true) { find(name).call(*arguments) }.resume
      File.binwrite("result.json", return_type == "void" ? "{}" : %({"result":#{json(type_of(return_type), value)}}))
    end

    private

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

    def read((kind, item))
      word = @words.shift
      case kind
      when :int, :long then word.to_i
      when :float then word.to_f
      when :bool then word == "1"
      when :string then [word[1..]].pack("H*").force_encoding("UTF-8")
      when :array then Array.new(word.to_i) { read(item) }
      when :map then Array.new(word.to_i) { [read([:string]), read(item)] }.to_h
      when :ListNode then linked(nodes(ListNode, word.to_i))
      when :TreeNode then branched(nodes(TreeNode, word.to_i))
      end
    end

    def nodes(shape, count) = @words.shift(count).map { |word| shape.new(word.to_i) unless word == "null" }

    def linked(nodes)
      nodes.each_cons(2) { |node, following| node.next = following }
      nodes.first
    end

    def branched(nodes)
      children = nodes.drop(1)
      nodes.compact.each { |node| node.left, node.right = children.shift, children.shift }
      nodes.first
    end

    def list_entries(node)
      entries = []
      until node.nil?
        entries << node.val
        node = node.next
      end
      entries
    end

    def tree_entries(root)
      nodes = [root]
      nodes.each { |node| nodes.push(node.left, node.right) unless node.nil? }
      nodes.pop while !nodes.empty? && nodes.last.nil?
      nodes.map { |node| node&.val }
    end

    def quoted(text) = %("#{text.b.gsub(/["\\\x00-\x1f]/) { |char| '\u%04x' % char.ord }}")

    def foreign(value) = %({"ruby":#{quoted(value.inspect)}})

    # A value of the wrong type is written as what it is, to be judged so.
    def json((kind, item), value)
      if kind == :ListNode || kind == :TreeNode
        return foreign(value) unless value.nil? || value.respond_to?(:val)

        value = kind == :ListNode ? list_entries(value) : tree_entries(value)
      end
      case value
      when Integer, Float, true, false then value.to_s
      when nil then "null"
      when String then quoted(value)
      when Array then "[#{value.map { |each| json(item, each) }.join(",")}]"
      when Hash
        return foreign(value) unless value.keys.all?(String)

        "{#{value.map { |key, each| "#{quoted(key)}:#{json(item, each)}" }.join(",")}}"
      else foreign(value)
      end
    end
  end
end
