package shop;

public class Parcel {
    private String label;
    private int grams;
    private int insuredValue;

    public String getLabel() {
        return label;
    }

    public int getGrams() {
        return grams;
    }

    public int getInsuredValue() {
        return insuredValue;
    }

    public void insure(int cents) {
        insuredValue = cents;
    }
}
