import java.util.*;
import java.util.regex.Pattern;
import java.util.stream.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.lang.model.util.*;

/**
 * Writes jdk.txt from the JDK that runs it: {@code java WriteJdk.java > jdk.txt}.
 *
 * <p>A member keeps its types only if a type variable occurs in them, since nothing else can hand a
 * repository's type back. The others have the type {@code Any}, and are left out of a type that nothing
 * can extend, which is written as {@code final}.
 */
public class WriteJdk {
    static final Pattern PACKAGES = Pattern.compile(
            "java\\.(io|math|net|nio(\\.(channels|charset|file(\\.attribute)?))?|sql|text|time(\\.(format|temporal))?"
                    + "|lang(\\.(annotation|ref|reflect))?"
                    + "|util(\\.(concurrent(\\.(atomic|locks))?|function|logging|regex|stream|zip))?)");

    public static void main(String[] arguments) {
        var compiler = javax.tools.ToolProvider.getSystemJavaCompiler();
        var task = (com.sun.source.util.JavacTask) compiler.getTask(null, null, null, null, null, null);
        Elements elements = task.getElements();
        elements.getTypeElement("java.lang.Object");
        elements.getAllModuleElements().stream()
                .flatMap(module -> module.getEnclosedElements().stream())
                .filter(home -> PACKAGES.matcher(home.toString()).matches())
                .flatMap(home -> ElementFilter.typesIn(home.getEnclosedElements()).stream())
                .filter(WriteJdk::isVisible)
                .map(type -> type + " " + shortened(stub(type), elements.getPackageOf(type).toString()))
                .sorted()
                .forEach(System.out::println);
    }

    static String stub(TypeElement type) {
        boolean isInterface = type.getKind().isInterface();
        boolean isFinal = has(type, Modifier.FINAL) || has(type, Modifier.SEALED) && !isInterface
                || !isInterface && ElementFilter.constructorsIn(type.getEnclosedElements()).stream()
                        .noneMatch(WriteJdk::isVisible);
        var supertypes = Stream.concat(Stream.of(type.getSuperclass()), type.getInterfaces().stream())
                .filter(each -> each instanceof DeclaredType known && isVisible(known.asElement()))
                .map(TypeMirror::toString)
                .filter(each -> !each.matches("java\\.lang\\.(Object|constant\\..*)"));
        var members = new TreeSet<String>();
        for (Element member : type.getEnclosedElements()) {
            if (!isVisible(member) || member.getKind() == ElementKind.CONSTRUCTOR) {
                continue;
            }
            String text = member instanceof TypeElement nested ? stub(nested) : member(member, isInterface);
            if (!(isFinal && text.matches("(\\w+ )*Any .*"))) {
                members.add(text);
            }
        }
        return (isFinal ? "final " : !isInterface && has(type, Modifier.ABSTRACT) ? "abstract " : "")
                + (isInterface ? "interface " : "class ") + type.getSimpleName() + variables(type)
                + joined(supertypes, isInterface ? " extends " : " implements ", "")
                + "{" + String.join("", members) + "}";
    }

    static String member(Element member, boolean inInterface) {
        String modifiers = Stream.of(Modifier.PROTECTED, Modifier.STATIC, Modifier.DEFAULT)
                .filter(each -> has(member, each) && (inInterface || each == Modifier.PROTECTED))
                .map(each -> each + " ")
                .collect(Collectors.joining());
        if (!(member instanceof ExecutableElement method)) {
            return modifiers + "Any " + member.getSimpleName() + ";";
        }
        var parameters = method.getParameters().stream().map(each -> each.asType().toString()).toList();
        if (!(method.getReturnType() + " " + parameters).matches(".*\\b([A-Z]|T_\\w+)\\b.*")) {
            return modifiers + "Any " + method.getSimpleName() + "();";
        }
        String list = parameters.stream().map(each -> each + " p").collect(Collectors.joining(","));
        return modifiers + variables(method) + method.getReturnType() + " " + method.getSimpleName()
                + "(" + (method.isVarArgs() ? list.replaceAll("\\[] p$", "... p") : list) + ");";
    }

    static String variables(Parameterizable generic) {
        return joined(generic.getTypeParameters().stream().map(Object::toString), "<", ">");
    }

    static String joined(Stream<String> parts, String before, String after) {
        String text = parts.collect(Collectors.joining(","));
        return text.isEmpty() ? "" : before + text + after;
    }

    static String shortened(String stub, String home) {
        return stub.replaceAll("\\? (extends|super) |(java\\.lang|" + Pattern.quote(home) + ")\\.(?=[A-Z])", "");
    }

    static boolean isVisible(Element element) {
        return has(element, Modifier.PUBLIC) || has(element, Modifier.PROTECTED);
    }

    static boolean has(Element element, Modifier modifier) {
        return element.getModifiers().contains(modifier);
    }
}
