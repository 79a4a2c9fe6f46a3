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

final class Call
{
    private static string $input;
    private static string $namespace;
    /** PHP frees a list by recursion, and a long one would overflow the stack. What is here is never freed. */
    private static array $kept = [];

    public static function prepare(): void
    {
        self::$input = stream_get_contents(STDIN);
        $found = preg_match('/^(?:<\?php)?\s*namespace\s+([\w\\\\]+)/m', file_get_contents('solution.php'), $match);
        self::$namespace = $found ? "$match[1]\\" : '';
        // Given only on demand, so a source may define its own.
        spl_autoload_register(function (string $class) {
            if (preg_match('/\b(List|Tree)Node$/', $class, $match)) {
                class_alias("Harness\\$match[0]", $class);
            }
        });
    }

    public static function run(string $name, array $parameterTypes, string $returnType): void
    {
        $function = self::find($name);
        strtok("start\n" . self::$input, "\n");
        $arguments = array_map(fn ($id) => self::read(explode('_', $id)), $parameterTypes);
        self::$kept[] = $value = $function(...$arguments);
        $output = $returnType === 'void' ? '{}' : '{"result":' . self::json(explode('_', $returnType), $value) . '}';
        file_put_contents('result.json', $output);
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
        fwrite(STDERR, "There is no function named $name, on its own or in a class Solution\n");
        exit(1);
    }

    /** A type is its kinds from the outside in, such as ['array', 'int']. */
    private static function read(array $type): mixed
    {
        $word = strtok("\n");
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
        for ($nodes = []; $count > 0; $count--) {
            $word = strtok("\n");
            $nodes[] = $word === 'null' ? null : new $class((int) $word);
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

    private static function listEntries(?object $node): array
    {
        for ($entries = []; $node !== null; $node = $node->next) {
            $entries[] = $node->val;
        }
        return $entries;
    }

    private static function treeEntries(?object $root): array
    {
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

    /** A value of the wrong type is written as what it is, to be judged so. */
    private static function json(array $type, mixed $value): string
    {
        $kind = $type[0] ?? null;
        if ($kind === 'ListNode' || $kind === 'TreeNode') {
            if ($value !== null && !isset($value->val)) {
                return self::foreign($value);
            }
            $value = $kind === 'ListNode' ? self::listEntries($value) : self::treeEntries($value);
        }
        if (is_array($value)) {
            [$keyed, $item, $text] = [$kind === 'map' || !array_is_list($value), array_slice($type, 1), ''];
            foreach ($value as $key => $each) {
                $text .= ($text === '' ? '' : ',') . ($keyed ? self::json([], "$key") . ':' : '') . self::json($item, $each);
            }
            return $keyed ? '{' . $text . '}' : "[$text]";
        }
        return match (true) {
            is_float($value) && is_nan($value) => 'NaN',
            is_float($value) && is_infinite($value) => $value > 0 ? 'Infinity' : '-Infinity',
            is_scalar($value), $value === null => json_encode($value, JSON_INVALID_UTF8_SUBSTITUTE | JSON_UNESCAPED_UNICODE),
            default => self::foreign($value),
        };
    }

    private static function foreign(mixed $value): string
    {
        return json_encode(['php' => get_debug_type($value)]);
    }
}
