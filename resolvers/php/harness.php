<?php
// Reads a case's arguments, calls the student's function, and writes what it returns.

namespace Harness;

#[\AllowDynamicProperties]
class ListNode
{
    public function __construct(public $val = 0, public $next = null) {}
}

#[\AllowDynamicProperties]
class TreeNode
{
    public function __construct(public $val = 0, public $left = null, public $right = null) {}
}

/** What was returned has no JSON. The message is what to write instead. */
final class Mistake extends \Exception
{
    public function __construct(string $name, ?string $type = null)
    {
        parent::__construct(json_encode(array_filter(['mistake' => $name, 'type' => $type]), JSON_INVALID_UTF8_SUBSTITUTE));
    }

    public static function ofType(mixed $value): self
    {
        return new self('type', preg_replace('/^Harness\\\\/', '', get_debug_type($value)));
    }
}

final class Call
{
    private static string $input;
    private static int $position = 0;
    private static string $namespace;
    /** PHP frees a list by recursion, and a long one would overflow the stack. What is here is never freed. */
    private static array $kept = [];

    public static function prepare(): void
    {
        self::$input = stream_get_contents(STDIN);
        $found = preg_match('/^(?:<\?php)?[ \t]*namespace\s+([\w\\\\]+)/m', file_get_contents('solution.php'), $match);
        self::$namespace = $found ? "$match[1]\\" : '';
        // Given only on demand, so a source may define its own.
        spl_autoload_register(function (string $class) {
            if (preg_match('/\b(List|Tree)Node$/', $class, $match)) {
                class_alias("Harness\\$match[0]", $class);
            }
        });
    }

    public static function run(string $name, array $parameterTypes, string $resultType, int $changed): void
    {
        for ($lines = '', $cases = self::read(['int']); $cases > 0; $cases--) {
            $function = self::find($name);
            $arguments = self::readAll($parameterTypes);
            self::$kept[] = $value = $function(...$arguments);
            $lines .= self::line($resultType, $changed < 0 ? $value : $arguments[$changed]);
        }
        file_put_contents(__DIR__ . '/result.json', $lines);
    }

    public static function design(string $name, array $parameterTypes, array $methods): void
    {
        class_exists($class = self::$namespace . $name) || self::stop("The source lacks the starter's class $name");
        for ($lines = '', $cases = self::read(['int']); $cases > 0; $cases--) {
            self::$kept[] = $made = new $class(...self::readAll($parameterTypes));
            for ($left = self::read(['int']); $left > 0; $left--) {
                [$method, $types, $returns] = $methods[self::read(['int'])];
                is_callable([$made, $method]) || self::stop("The source lacks the starter's method $method");
                $arguments = self::readAll($types);
                $lines .= self::line($returns, $made->$method(...$arguments));
            }
        }
        file_put_contents(__DIR__ . '/result.json', $lines);
    }

    private static function stop(string $message): never
    {
        fwrite(STDERR, "$message\n");
        exit(1);
    }

    private static function line(string $type, mixed $value): string
    {
        try {
            return $type === 'void' ? "{}\n" : '{"result":' . self::json(explode('_', $type), $value) . "}\n";
        } catch (Mistake $mistake) {
            return $mistake->getMessage() . "\n";
        }
    }

    private static function word(): string
    {
        $start = self::$position;
        self::$position = strpos(self::$input, "\n", $start) + 1;
        return substr(self::$input, $start, self::$position - $start - 1);
    }

    private static function readAll(array $types): array
    {
        return array_map(fn ($id) => self::read(explode('_', $id)), $types);
    }

    private static function find(string $name): \Closure
    {
        [$class, $function] = [self::$namespace . 'Solution', self::$namespace . $name];
        if (method_exists($class, $name)) {
            $method = new \ReflectionMethod($class, $name);
            return $method->getClosure($method->isStatic() ? null : new $class());
        }
        if (in_array(strtolower($function), get_defined_functions()['user'], true)) {
            return $function(...);
        }
        self::stop("There is no function named $name, on its own or in a class Solution");
    }

    /** A type is its kinds from the outside in, such as ['array', 'int']. */
    private static function read(array $type): mixed
    {
        $word = self::word();
        return match ($type[0]) {
            'int', 'long' => (int) $word,
            'float' => (float) $word,
            'bool' => $word === '1',
            'string' => hex2bin(substr($word, 1)),
            'array', 'map' => self::items($type[0] === 'map', array_slice($type, 1), (int) $word),
            'ListNode' => self::linked(self::nodes('ListNode', (int) $word)),
            'TreeNode' => self::branched(self::nodes('TreeNode', (int) $word)),
        };
    }

    private static function items(bool $keyed, array $type, int $count): array
    {
        for ($items = [], $i = 0; $i < $count; $i++) {
            $key = $keyed ? self::read(['string']) : $i;
            $items[$key] = self::read($type);
        }
        return $items;
    }

    private static function nodes(string $kind, int $count): array
    {
        $class = self::$namespace . $kind;
        $links = $kind === 'ListNode' ? [null] : [null, null]; // the student's own constructor may insist on them
        for ($nodes = []; $count > 0; $count--) {
            $word = self::word();
            $nodes[] = $word === 'null' ? null : new $class((int) $word, ...$links);
        }
        return self::$kept[] = $nodes;
    }

    private static function linked(array $nodes): ?object
    {
        foreach ($nodes as $i => $node) {
            $node->next = $nodes[$i + 1] ?? null;
        }
        return $nodes[0] ?? null;
    }

    private static function branched(array $nodes): ?object
    {
        $child = 1;
        foreach (array_filter($nodes) as $node) {
            $node->left = $nodes[$child++] ?? null;
            $node->right = $nodes[$child++] ?? null;
        }
        return $nodes[0] ?? null;
    }

    private static function checkNode(mixed $node, string $link): void
    {
        if (!is_object($node) || !property_exists($node, 'val') || !property_exists($node, $link)) {
            throw Mistake::ofType($node);
        }
    }

    private static function listEntries(mixed $node): array
    {
        for ($entries = [], $marked = null; $node !== null; $node = $node->next) {
            self::checkNode($node, 'next');
            if ($node === $marked) {
                throw new Mistake('list_cycle');
            }
            $entries[] = $node->val;
            // Brent's method: a cycle comes back to this node before the next is marked.
            $marked = count($entries) & (count($entries) - 1) ? $marked : $node;
        }
        return $entries;
    }

    /** A node may be shared by two parents, but may not be on the path to itself. */
    private static function checkTree(mixed $node, array &$onPath): void
    {
        if ($node === null) {
            return;
        }
        self::checkNode($node, 'left');
        if (!isset($onPath[$id = spl_object_id($node)])) {
            $onPath[$id] = true;
            self::checkTree($node->left, $onPath);
            self::checkTree($node->right, $onPath);
            $onPath[$id] = false;
        } elseif ($onPath[$id]) {
            throw new Mistake('tree_cycle');
        }
    }

    private static function treeEntries(mixed $root): array
    {
        $onPath = [];
        self::checkTree($root, $onPath);
        for ($nodes = [$root], $i = 0; $i < count($nodes); $i++) {
            if ($nodes[$i] !== null) {
                array_push($nodes, $nodes[$i]->left, $nodes[$i]->right);
            }
        }
        while ($nodes && end($nodes) === null) {
            array_pop($nodes);
        }
        return array_map(fn ($node) => $node?->val, $nodes);
    }

    /** A value of the wrong type must not pass for one of the right type. */
    private static function json(array $type, mixed $value): string
    {
        $kind = $type[0] ?? null;
        if ($kind === 'ListNode' || $kind === 'TreeNode') {
            return self::json(['array'], $kind === 'ListNode' ? self::listEntries($value) : self::treeEntries($value));
        }
        if (is_array($value) && ($kind === 'array' || $kind === 'map')) {
            if ($kind === 'array' && !array_is_list($value)) {
                throw new Mistake('type', 'array whose keys are not 0, 1, 2... (see array_values)');
            }
            [$keyed, $item, $text] = [$kind === 'map', array_slice($type, 1), ''];
            foreach ($value as $key => $each) {
                $text .= ($text === '' ? '' : ',') . ($keyed ? self::json([], "$key") . ':' : '') . self::json($item, $each);
            }
            return $keyed ? '{' . $text . '}' : "[$text]";
        }
        return match (true) {
            is_float($value) && is_nan($value) => 'NaN',
            is_float($value) && is_infinite($value) => $value > 0 ? 'Infinity' : '-Infinity',
            is_scalar($value), $value === null => json_encode($value, JSON_INVALID_UTF8_SUBSTITUTE | JSON_UNESCAPED_UNICODE),
            default => throw Mistake::ofType($value),
        };
    }
}
