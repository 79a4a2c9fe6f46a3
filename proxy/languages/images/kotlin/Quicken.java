// Quicken FOLDER rewrites into FOLDER those classes of the compiler, on the class path, that slow its start.
import java.lang.classfile.*;
import java.lang.classfile.instruction.DiscontinuedInstruction;
import java.lang.constant.*;

static final ClassLoader LOADER = ClassLoader.getSystemClassLoader();
static final String PROTOBUF = "org/jetbrains/kotlin/protobuf/", ASM = "org/jetbrains/org/objectweb/asm/";
static final String ARGUMENTS = "org/jetbrains/kotlin/cli/common/ArgumentsKt.class";

void main(String[] args) throws Exception {
    var classes = ClassFile.of(
        ClassFile.StackMapsOption.GENERATE_STACK_MAPS,
        ClassFile.ClassHierarchyResolverOption.of(ClassHierarchyResolver.ofResourceParsing(LOADER)));
    try (var jar = new ZipFile(System.getProperty("java.class.path"))) {
        for (var entry : Collections.list(jar.entries())) {
            String name = entry.getName();
            boolean isOld = name.startsWith(PROTOBUF) || name.startsWith(ASM);
            if (!name.endsWith(".class") || !isOld && !name.equals(ARGUMENTS)) continue;
            var model = classes.parse(jar.getInputStream(entry).readAllBytes());
            if (hasSubroutine(model)) continue;
            var path = Path.of(args[0], name);
            Files.createDirectories(path.getParent());
            Files.write(path, classes.transformClass(model, isOld ? this::modernise : this::dropReflection));
        }
    }
}

/** The JVM's cache has no room for a class without stack maps, nor for any that extends one. */
void modernise(ClassBuilder out, ClassElement element) {
    switch (element) {
        case ClassFileVersion _ -> out.withVersion(ClassFile.JAVA_8_VERSION, 0);
        case MethodModel method ->
            out.transformMethod(method, MethodTransform.transformingCode(CodeTransform.ACCEPT_ALL));
        default -> out.with(element);
    }
}

/** Kotlin's reflection takes a quarter of a compile, to name five options and to warn of any that is redundant. */
void dropReflection(ClassBuilder out, ClassElement element) {
    if (element instanceof MethodModel method && method.methodName().equalsString("checkRedundantArguments"))
        out.withMethodBody(method.methodName(), method.methodType(), method.flags().flagsMask(), CodeBuilder::return_);
    else if (element instanceof MethodModel method && method.methodName().equalsString("<clinit>"))
        out.withMethodBody(method.methodName(), method.methodType(), method.flags().flagsMask(), this::setNames);
    else
        out.with(element);
}

void setNames(CodeBuilder code) {
    try {
        var owner = Class.forName("org.jetbrains.kotlin.cli.common.ArgumentsKt");
        for (var field : owner.getDeclaredFields()) {
            field.setAccessible(true);
            code.loadConstant((String) field.get(null));
            code.putstatic(ClassDesc.of(owner.getName()), field.getName(), ConstantDescs.CD_String);
        }
    } catch (ReflectiveOperationException error) {
        throw new IllegalStateException(error);
    }
    code.return_();
}

/** Newer class files cannot have one. */
boolean hasSubroutine(ClassModel model) {
    return model.methods().stream().flatMap(method -> method.code().stream()).flatMap(CodeModel::elementStream)
        .anyMatch(DiscontinuedInstruction.class::isInstance);
}
